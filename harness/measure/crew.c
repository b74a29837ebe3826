#include "harness/measure/crew.h"

#include "harness/measure/catalogue.h"

#define FEWEST_MEMBERS 4 /* fewer are not worth a start of their own */
#define MOST_MEMBERS 256 /* bounds what a failure wastes, and the regions of a run */

void shared_count_free(struct shared_count *shared)
{
    g_clear_pointer(&shared->run, count_run_free);
    g_clear_error(&shared->error);
    manifest_unref(shared->manifest);
    g_free(shared);
}

bool trials_may_share(const struct trial *one, const struct trial *other, bool in_counting)
{
    const struct bench_case *first = one->benchmark->bench_case, *second = other->benchmark->bench_case;
    if (!second || first->program != second->program)
        return false;
    enum sharing sharing = one->benchmark->catalogue->framework->sharing;
    return sharing == SHARE_PROGRAM ||
           (sharing == SHARE_SELECTOR && (!in_counting || g_str_equal(first->selector, second->selector)));
}

/* Trials are counted in order, so neighbours go to different crews, or one would wait for the other. */
static void form(const GPtrArray *trials)
{
    const struct trial *first = trials->pdata[0];
    guint count = MAX(MIN(first->side->settings->jobs, trials->len / FEWEST_MEMBERS), trials->len / MOST_MEMBERS + 1);
    if (first->benchmark->catalogue->framework->sharing == SHARE_SELECTOR || benchmark_has_hooks(first->benchmark))
        count = trials->len / MOST_MEMBERS + 1;
    for (guint i = 0; i < count; i++) {
        struct crew *crew = g_new0(struct crew, 1);
        g_mutex_init(&crew->lock);
        crew->members = g_ptr_array_new();
        for (guint j = i; j < trials->len; j += count) {
            struct trial *trial = trials->pdata[j];
            trial->crew = crew;
            trial->awaits_count = trial_alive(trial);
            g_ptr_array_add(crew->members, trial);
        }
    }
}

void crews_form(const GPtrArray *trials)
{
    for (guint first = 0, next; first < trials->len; first = next) {
        g_autoptr(GPtrArray) sharing = g_ptr_array_new();
        g_ptr_array_add(sharing, trials->pdata[first]);
        for (next = first + 1; next < trials->len && trials_may_share(sharing->pdata[0], trials->pdata[next], true);
             next++)
            g_ptr_array_add(sharing, trials->pdata[next]);
        if (sharing->len > 1)
            form(sharing);
    }
}

void crew_leave(struct trial *trial)
{
    struct crew *crew = g_steal_pointer(&trial->crew);
    if (!crew || !g_ptr_array_remove(crew->members, trial) || crew->members->len)
        return;
    g_ptr_array_unref(crew->members);
    g_mutex_clear(&crew->lock);
    g_free(crew);
}

void crew_expect(struct trial *trial, bool expected)
{
    if (!trial->crew)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trial->crew->lock);
    trial->awaits_count = expected;
    if (!expected)
        g_ptr_array_set_size(trial->shared_counts, 0);
}

struct shared_count *crew_find(const struct trial *trial, const struct request *request)
{
    array_foreach (struct shared_count *shared, trial->shared_counts)
        if (shared->request.simulated == request->simulated && shared->request.draw == request->draw &&
            shared->request.draws_collectors == request->draws_collectors &&
            shared->request.records_inputs >= request->records_inputs)
            return shared;
    return NULL;
}
