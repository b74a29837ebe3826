/* Calls work() three times, the second time in another thread. */
#include <pthread.h>

__attribute__((noinline)) static void *work(void *result)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
    return result;
}

int main(void)
{
    pthread_t thread;
    work(NULL);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    work(NULL);
}
