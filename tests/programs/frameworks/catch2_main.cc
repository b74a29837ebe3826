// Version 2 has no library. By itself, and without optimisation, this compiles several times sooner.
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
