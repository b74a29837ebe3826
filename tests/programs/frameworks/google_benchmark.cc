#include "work.h"

#include <benchmark/benchmark.h>
#include <cstdlib>
#include <thread>

static void planted(benchmark::State &state)
{
    long rounds = planted_rounds();
    for (auto _ : state)
        work(rounds);
}
BENCHMARK(planted);

static void tiny(benchmark::State &state)
{
    for (auto _ : state)
        asm volatile("nop; nop; nop; nop; nop; nop; nop; nop; nop; nop");
}
BENCHMARK(tiny);

static void sized(benchmark::State &state)
{
    work(1000000);
    for (auto _ : state) {
        benchmark::DoNotOptimize(std::malloc(24));
        work(state.range(0));
    }
    work(1000000);
}
BENCHMARK(sized)->Arg(500)->Arg(5000)->Name("sized<a+b>");

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        work(20000);
        state.ResumeTiming();
        work(10000);
    }
}
BENCHMARK(paused);

static void delegated(benchmark::State &state)
{
    for (auto _ : state)
        std::thread(work, 100000).join();
}
BENCHMARK(delegated)->UseRealTime();

static void parallel(benchmark::State &state)
{
    for (auto _ : state)
        work(10000);
}
BENCHMARK(parallel)->Threads(2);

static void lazy(benchmark::State &state)
{
    for (auto _ : state) {
        static bool ready = (work(10000000), true);
        work(ready * 1000);
    }
}
BENCHMARK(lazy)->Repetitions(2)->ReportAggregatesOnly();

static void troubled(benchmark::State &state)
{
    if (state.range(0))
        std::abort();
    state.SkipWithError("the answer is wrong");
}

int main(int count, char **arguments)
{
#ifndef __clang_analyzer__ /* which does not see that the library takes ownership */
    if (std::getenv("TROUBLE"))
        benchmark::RegisterBenchmark("troubled", troubled)->Arg(0)->Arg(1);
    if (const char *copies = std::getenv("COPIES"))
        benchmark::RegisterBenchmark("copy", planted)->DenseRange(0, std::atoi(copies) - 1);
    if (planted_rounds() > 2000)
        benchmark::RegisterBenchmark("late", tiny);
#endif
    std::puts("a banner");
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
    std::puts("a farewell");
}
