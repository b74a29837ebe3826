#include "harness/app/sweep/round.h"

#include "harness/process/ending.h"
#include "harness/process/interrupt.h"

#include <poll.h>

bool round_may_start(const struct round *round)
{
    return g_get_monotonic_time() < round->last_start && !interrupt_signal();
}

bool round_goes_on(const struct round *round)
{
    g_autoptr(GHashTable) finished = journal_finished(round->journal->folder);
    unsigned left = 0, first = 0;
    for (guint i = round->keys->len; i-- > 0;) {
        if (!g_hash_table_contains(finished, round->keys->pdata[i])) {
            left++;
            first = i;
        }
    }
    g_autofree char *subject = job_title(round->jobs->pdata[first]);
    if (left)
        round->context->progress(round->phase, subject, round->end - left, round->total);
    return left && g_get_monotonic_time() < round->limit && !interrupt_signal();
}

void round_wait(const struct round *round, int descriptor, double seconds)
{
    struct pollfd watched[] = {{.fd = interrupt_descriptor(), .events = POLLIN}, {.fd = descriptor, .events = POLLIN}};
    double until_limit = (double)(round->limit - g_get_monotonic_time()) / G_USEC_PER_SEC;
    poll(watched, G_N_ELEMENTS(watched), (int)(CLAMP(until_limit, 0, seconds) * 1000) + 1);
}

static void drop_finished(struct round *round, bool last_attempt)
{
    g_autoptr(GHashTable) finished = journal_finished(round->journal->folder);
    g_autoptr(GPtrArray) jobs = g_steal_pointer(&round->jobs), keys = g_steal_pointer(&round->keys);
    round->jobs = g_ptr_array_new();
    round->keys = g_ptr_array_new_with_free_func(g_free);
    unsigned first_task = 0;
    for (guint i = 0; i < jobs->len; i++) {
        if (g_hash_table_contains(finished, keys->pdata[i]))
            continue;
        if (!round->jobs->len)
            first_task = i;
        g_ptr_array_add(round->jobs, jobs->pdata[i]);
        g_ptr_array_add(round->keys, g_steal_pointer(&keys->pdata[i]));
    }
    if (!round->jobs->len || !round_may_start(round))
        return;
    g_autofree char *task = g_strdup_printf("%u", first_task);
    g_autofree char *log = journal_log_path(round->journal->folder, task), *tail = file_tail(log, NULL);
    if (!g_file_test(log, G_FILE_TEST_EXISTS))
        tail = g_strdup_printf("Its task never started, or its machine does not see %s.", round->journal->folder);
    g_autofree char *title = job_title(round->jobs->pdata[0]);
    round->context->say("%s %u lost job%s, starting with %s%s%s", last_attempt ? "giving up" : "retrying",
                        round->jobs->len, round->jobs->len == 1 ? "" : "s", title, tail ? "\n" : "", tail ? tail : "");
}

bool round_run(struct round *round, const GPtrArray *jobs, unsigned start, unsigned *unfinished, GError **error)
{
    round->total = jobs->len;
    round->end = MIN(start + ROUND_MAX_JOBS, jobs->len);
    round->jobs = g_ptr_array_new();
    round->keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = start; i < round->end; i++) {
        g_ptr_array_add(round->jobs, jobs->pdata[i]);
        g_ptr_array_add(round->keys, job_key(jobs->pdata[i]));
    }
    bool sound = true;
    for (unsigned attempt = 1; sound && attempt <= ROUND_ATTEMPTS && round->jobs->len && round_may_start(round);
         attempt++) {
        sound = journal_set_round(round->journal, round->suite_text, round->jobs, error) &&
                round->executor->run(round, error);
        if (sound)
            drop_finished(round, attempt == ROUND_ATTEMPTS);
    }
    *unfinished += round->jobs->len;
    g_clear_pointer(&round->jobs, g_ptr_array_unref);
    g_clear_pointer(&round->keys, g_ptr_array_unref);
    return sound && interrupt_check(error);
}
