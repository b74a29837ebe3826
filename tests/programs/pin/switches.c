/* usage: switches ROUNDS. Two threads hand a turn to and fro, so each round has two switches. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t turns[2];
static long rounds;

static void *answer(void *unused)
{
    for (long i = 0; i < rounds; i++) {
        sem_wait(&turns[1]);
        sem_post(&turns[0]);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    sem_init(&turns[0], 0, 0);
    sem_init(&turns[1], 0, 0);
    pthread_create(&thread, NULL, answer, NULL);
    for (long i = 0; i < rounds; i++) {
        sem_post(&turns[1]);
        sem_wait(&turns[0]);
    }
    return pthread_join(thread, NULL);
}
