cmake_minimum_required(VERSION 3.16)
project(primes CXX)
find_package(benchmark REQUIRED)

add_library(counting primes.cc)
add_executable(primes main.cc)
target_link_libraries(primes counting)
add_executable(bench bench.cc)
target_link_libraries(bench counting benchmark::benchmark_main)
