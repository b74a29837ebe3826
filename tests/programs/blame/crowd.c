/* Ways for threads to take longer. */
#include <pthread.h>
#include <unistd.h>

enum { TURNS = 1000000 };

static _Alignas(128) volatile long counters[32];
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static long second = 1;

__attribute__((noinline)) static void work(long turns)
{
    while (turns--)
        __asm__ volatile("");
}

static void *count(void *index)
{
    for (long i = 0; i < TURNS; i++)
        counters[(long)index]++;
    return NULL;
}

static void *take_part(void *unused)
{
    work(second * 3 * TURNS);
    return unused;
}

static void share_out(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, take_part, NULL);
    work((8 - second * 3) * TURNS);
    pthread_join(thread, NULL);
}

static void *work_under_lock(void *index)
{
    pthread_mutex_lock(&locks[(long)index]);
    work(4 * TURNS);
    pthread_mutex_unlock(&locks[(long)index]);
    return NULL;
}

__attribute__((noinline)) static void run_two(void *(*job)(void *), long argument)
{
    pthread_t pair[2];
    for (long i = 0; i < 2; i++)
        pthread_create(&pair[i], NULL, job, (void *)(i * argument));
    for (int i = 0; i < 2; i++)
        pthread_join(pair[i], NULL);
}

/* The second thread runs none of this file's code, like a runtime's. */
static void nap(void)
{
    pthread_t thread;
    pthread_mutex_lock(locks);
    pthread_create(&thread, NULL, (void *(*)(void *))(void (*)(void))pthread_mutex_lock, locks);
    // SLOW: usleep(200000);
    pthread_mutex_unlock(locks);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    // SLOW: second = 0;
    switch (*argv[argc - 1]) {
    case 's':
        run_two(count, 1 + 15 * second);
        break;
    case 'u':
        share_out();
        break;
    case 'l':
        run_two(work_under_lock, second);
        break;
    default:
        work((1 - second) * 5000);
        nap();
    }
}
