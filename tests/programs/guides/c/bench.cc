#include "primes.h"

#include <benchmark/benchmark.h>

static void BM_primes(benchmark::State &state)
{
    while (state.KeepRunning())
        benchmark::DoNotOptimize(count_primes(1000));
}
BENCHMARK(BM_primes);
