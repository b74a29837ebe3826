#include "work.h"

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <thread>

TEST_CASE("no benchmark")
{
    REQUIRE(planted_rounds() > 0);
}

TEST_CASE("work, [all] *", "[!benchmark]")
{
    long rounds = planted_rounds();
    BENCHMARK("planted")
    {
        work(rounds);
    };
    BENCHMARK("tiny")
    {
        asm volatile("nop; nop; nop; nop; nop; nop; nop; nop; nop; nop");
    };
    SECTION("apart")
    {
        BENCHMARK_ADVANCED("prepared")(Catch::Benchmark::Chronometer meter)
        {
            work(1000000);
            meter.measure([] { work(10000); });
        };
    }
}

TEST_CASE("threads")
{
    long rounds = GENERATE(100000, 200000);
    BENCHMARK("delegated")
    {
        std::thread(work, rounds).join();
    };
}

TEST_CASE("assertion")
{
    REQUIRE_FALSE(std::getenv("TROUBLE"));
    BENCHMARK("after")
    {
        work(500);
    };
}

TEST_CASE("crash")
{
    BENCHMARK("inside")
    {
        if (std::getenv("TROUBLE"))
            std::abort();
    };
}
