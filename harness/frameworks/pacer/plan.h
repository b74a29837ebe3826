/* What the harness and the pacer tell each other. */
#pragma once

#define PACER_FILE "pacer.so"

/* "HARNESS MODE NANOSECONDS ITERATIONS PLACE REPORT": see struct plan. The path of the report comes last. */
#define PACER_VARIABLE "BENCHGRIND_PACER"

/* The first argument of the program to pace. What comes before it, such as Valgrind's launcher, loads the pacer too. */
#define PACED_VARIABLE "BENCHGRIND_PACED"

enum harness { HARNESS_CRITERION, HARNESS_LIBTEST };

/* A listing leaves an empty report, and any other run "ITERATIONS WALL_NANOSECONDS CPU_NANOSECONDS". */
enum pacer_mode { PACER_LIST, PACER_COUNT, PACER_TIME };
