/*
 * Follows Valgrind's log, which all processes of a run write to one named pipe. It finds Valgrind's own troubles
 * there, and, if system calls are traced, the process tree. Stock engines start a forked child with its parent's
 * counts and forget all counts at exec, so only a tree in which every child execs, once and at once, adds up.
 */
#ifndef HARNESS_SIMULATE_WATCH_H
#define HARNESS_SIMULATE_WATCH_H

#include "parsers/model/error.h"

typedef struct watch watch;

struct watch *watch_start(const char *pipe_path, GError **error);

/* Call once the run's processes are gone, and before the questions below. */
void watch_stop(struct watch *watch);

void watch_free(struct watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watch, watch_free)

/* The cause and the cure, if Valgrind itself gave up; else NULL. */
const char *watch_trouble(const struct watch *watch);

/* What a sealed run was about to reach when tally stopped it; else NULL. */
const char *watch_stop_cause(const struct watch *watch);

/* Why a stock engine's files would add up to a wrong sum; NULL if they do not. */
const char *watch_miscount(const struct watch *watch);

unsigned watch_processes(const struct watch *watch);

/* Whether this signal ended any process of the run. */
bool watch_died_of(const struct watch *watch, int signal_number);

/* These need traced system calls. Whether the program asked for something to seed random numbers with. */
bool watch_drew_lots(const struct watch *watch);

/* Whether it made a file, and whether that was Python's bytecode. */
bool watch_wrote_files(const struct watch *watch);
bool watch_wrote_bytecode(const struct watch *watch);

/* Whether it was one thread that waited for nothing outside. */
bool watch_was_alone(const struct watch *watch);

/* How often it read a clock, if it kept doing so as it worked; else 0. */
unsigned watch_clock_polls(const struct watch *watch);

#endif
