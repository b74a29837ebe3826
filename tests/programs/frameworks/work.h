// Work whose size is known. The file "rounds", if there is one, has that of the benchmark that tests make slower.
#include <cstdio>

// Four instructions a round.
__attribute__((noinline)) static void work(long rounds)
{
    for (long i = 0; i < rounds; i++)
        asm volatile("nop");
}

static long planted_rounds()
{
    long rounds = 1000;
    if (FILE *file = std::fopen("rounds", "r")) {
        if (std::fscanf(file, "%ld", &rounds) != 1)
            rounds = 0;
        std::fclose(file);
    }
    return rounds;
}
