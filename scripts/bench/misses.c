/* Work that mostly misses the caches: a chase of pointers through 4 MiB or, with an argument, updates of 64 MiB. */
#include <stdlib.h>

enum { LINE_WORDS = 8, RING_LINES = 1 << 16, TABLE_WORDS = 1 << 23, STEPS = 20000000 };

static void *ring[RING_LINES * LINE_WORDS];
static unsigned long table[TABLE_WORDS];

static int chase(void)
{
    unsigned seed = 1;
    for (size_t i = 0; i < RING_LINES; i++) {
        size_t other = i ? rand_r(&seed) % i : 0;
        ring[i * LINE_WORDS] = ring[other * LINE_WORDS];
        ring[other * LINE_WORDS] = &ring[i * LINE_WORDS];
    }
    void **place = ring;
    for (long i = 0; i < STEPS && place; i++)
        place = *place;
    return !place;
}

static int update(void)
{
    unsigned long key = 1;
    for (long i = 0; i < STEPS; i++) {
        key = key * 6364136223846793005UL + 1;
        table[key >> 41] += key;
    }
    return table[0] == 1;
}

int main(int argc, char **argv)
{
    (void)argv;
    return argc > 1 ? update() : chase();
}
