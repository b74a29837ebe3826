#include <benchmark/benchmark.h>

static volatile long sink;

__attribute__((noinline)) void timed()
{
    for (int i = 0; i < 100; i++) {
        sink = i;
        // SLOW: sink = sink + i;
    }
}

static void with_untimed_setup(benchmark::State &state)
{
    // SLOW: for (int i = 0; i < 1000000; i++) sink = i;
    while (state.KeepRunning())
        timed();
}

BENCHMARK(with_untimed_setup);
BENCHMARK_MAIN();
