#include "compare/explain/times.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

#define INTERVAL_MISS_RATE 0.05
#define FALSE_ALARM_RATE 0.005 /* for all of a benchmark's functions together, and as much again for its total */

struct reading {
    double ns[OLD_AND_NEW], samples[OLD_AND_NEW];
};

static double standard_error(double count, double sum, double squares)
{
    return count < 2 ? NAN : sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count);
}

static double student_factor(double count, double miss_rate)
{
    return count < 2 ? NAN : qt(miss_rate / 2, count - 1, false, false);
}

double mean_error(double count, double sum, double squares)
{
    return student_factor(count, INTERVAL_MISS_RATE) * standard_error(count, sum, squares);
}

struct factors {
    double pairs, interval, sure, scale[OLD_AND_NEW];
};

static void update(struct sampled_time *time, const struct reading *reading, const struct factors *factors)
{
    double latest[OLD_AND_NEW], counting_error[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++) {
        latest[side] = (reading->ns[side] - time->sampled[side]) * factors->scale[side];
        time->sampled[side] = reading->ns[side];
        time->squares[side] += latest[side] * latest[side];
        time->sum[side] += latest[side];
        time->mean[side] = time->sum[side] / factors->pairs;
        /* A few runs can agree by chance, but n samples are never known better than to sqrt(n). */
        counting_error[side] = time->mean[side] / sqrt(fmax(reading->samples[side], 1));
        time->error[side] =
            factors->interval *
            fmax(standard_error(factors->pairs, time->sum[side], time->squares[side]), counting_error[side]);
    }
    time->change_squares += rise(latest) * rise(latest);
    double noise = fmax(standard_error(factors->pairs, rise(time->sum), time->change_squares),
                        hypot(counting_error[OLD], counting_error[NEW]));
    time->change_error = factors->interval * noise;
    time->sure = fabs(rise(time->mean)) > factors->sure * noise;
}

void explanation_add_sampled_pair(struct explanation *explanation, const struct profile *const sums[OLD_AND_NEW],
                                  int count_column, int time_column, const double *totals)
{
    g_autoptr(GArray) readings = g_array_new(false, true, sizeof(struct reading));
    struct reading total = {0};
    double sampled_functions = 0;
    for (int side = OLD; side <= NEW; side++) {
        array_foreach (const struct profile_function *function, sums[side]->functions) {
            if (function->self[count_column] == 0)
                continue;
            guint index = explanation_function(explanation, function, NULL)->index;
            g_array_set_size(readings, explanation->functions->len);
            struct reading *reading = &g_array_index(readings, struct reading, index);
            sampled_functions += reading->samples[OLD] + reading->samples[NEW] == 0;
            reading->ns[side] += function->self[time_column];
            reading->samples[side] += function->self[count_column];
            total.ns[side] += function->self[time_column];
            total.samples[side] += function->self[count_column];
        }
    }

    double pairs = ++explanation->sampled_pairs;
    struct factors factors = {pairs,
                              student_factor(pairs, INTERVAL_MISS_RATE),
                              student_factor(pairs, FALSE_ALARM_RATE / fmax(sampled_functions, 1)),
                              {1, 1}};
    for (int side = OLD; totals && side <= NEW; side++)
        factors.scale[side] = totals[side] / fmax(total.ns[side] - explanation->total_time.sampled[side], 1);
    g_array_set_size(readings, explanation->functions->len);
    array_foreach (struct explained_function *function, explanation->functions)
        update(&function->time, &g_array_index(readings, struct reading, function->index), &factors);
    factors.sure = student_factor(pairs, FALSE_ALARM_RATE);
    update(&explanation->total_time, &total, &factors);
}
