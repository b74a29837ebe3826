/* A function for each metric to find. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile kept;

static void churn(void)
{
    for (int i = 0; i < 100; i++) {
        // SLOW: free(kept = malloc(8));
    }
}

static void hoard(void)
{
    // SLOW: kept = malloc(4 << 20);
    // SLOW: memset(kept, 1, 4 << 20);
}

static void chatter(void)
{
    for (int i = 0; i < 100; i++) {
        // SLOW: getppid();
    }
}

static void *doze(void *lock)
{
    usleep(50000);
    pthread_mutex_unlock(lock);
    return NULL;
}

static void await(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, doze, &lock);
    // SLOW: pthread_mutex_lock(&lock);
}

int main(void)
{
    churn();
    hoard();
    chatter();
    await();
    usleep(60000);
}
