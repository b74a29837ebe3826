#include "harness/measure/parallel.h"

#include "harness/process/interrupt.h"

#include <sched.h>

struct pool {
    void (*work)(void *item, int cpu, void *data);
    void *data;
    cpu_set_t available;
    GMutex lock;
    unsigned users[CPU_SETSIZE];
};

static cpu_set_t available_cpus(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

unsigned cpus_available(void)
{
    cpu_set_t cpus = available_cpus();
    return MAX(CPU_COUNT(&cpus), 1);
}

bool cpu_is_available(int cpu)
{
    cpu_set_t cpus = available_cpus();
    return CPU_ISSET(cpu, &cpus);
}

/* Starting from the CPU that the scheduler chose keeps clear of other programs, and of other runs of ours. */
static int claim_cpu(struct pool *pool)
{
    int first = MAX(sched_getcpu(), 0), best = -1;
    g_mutex_lock(&pool->lock);
    for (int i = 0; i < CPU_SETSIZE; i++) {
        int cpu = (first + i) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &pool->available) && (best < 0 || pool->users[cpu] < pool->users[best]))
            best = cpu;
    }
    if (best >= 0)
        pool->users[best]++;
    g_mutex_unlock(&pool->lock);
    return best;
}

static void run_item(void *item, void *data)
{
    struct pool *pool = data;
    if (interrupt_signal())
        return;
    int cpu = claim_cpu(pool);
    pool->work(item, cpu, pool->data);
    g_mutex_lock(&pool->lock);
    if (cpu >= 0)
        pool->users[cpu]--;
    g_mutex_unlock(&pool->lock);
}

void parallel_each(GPtrArray *items, unsigned jobs, void (*work)(void *item, int cpu, void *data), void *data)
{
    if (!items->len)
        return;
    struct pool pool = {.work = work, .data = data, .available = available_cpus()};
    GThreadPool *threads = g_thread_pool_new(run_item, &pool, MIN(jobs, items->len), TRUE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(threads, items->pdata[i], NULL);
    g_thread_pool_free(threads, FALSE, TRUE);
}
