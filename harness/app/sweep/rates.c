#include "harness/app/sweep/rates.h"

static const struct {
    const char *name, *numerator, *denominator;
} rates[] = {
    {"IPC", "instructions", "cycles"},
    {"frontend-stall-rate", "stalled-cycles-frontend", "cycles"},
    {"backend-stall-rate", "stalled-cycles-backend", "cycles"},
    {"branch-miss-rate", "branch-misses", "branches"},
    {"cache-miss-rate", "cache-misses", "cache-references"},
    {"L1-dcache-load-miss-rate", "L1-dcache-load-misses", "L1-dcache-loads"},
    {"LLC-load-miss-rate", "LLC-load-misses", "LLC-loads"},
    {"dTLB-load-miss-rate", "dTLB-load-misses", "dTLB-loads"},
};

void rates_derive(struct result *result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        const struct series *above = result_series(result, rates[i].numerator);
        const struct series *below = result_series(result, rates[i].denominator);
        if (!above || !below || g_strcmp0(above->scope, below->scope))
            continue;
        /* Unpaired, since leaving out a run that divides by zero would misalign pairs. */
        struct batch origin = g_array_index(above->batches, struct batch, 0);
        origin.pair = NULL;
        struct series *rate = NULL;
        for (guint run = 0; run < MIN(above->values->len, below->values->len); run++) {
            double divisor = g_array_index(below->values, double, run);
            if (divisor > 0)
                rate = result_add_sample(result, rates[i].name, g_array_index(above->values, double, run) / divisor,
                                         &origin);
        }
        if (rate)
            rate->scope = g_strdup(above->scope);
    }
}
