/*
 * Follows Valgrind's log, which all processes of a run write to one named pipe. It finds Valgrind's own troubles
 * there, and, if system calls are traced, the process tree. Stock engines start a forked child with its parent's
 * counts and forget all counts at exec, so only a tree in which every child execs, once and at once, adds up.
 */
#pragma once

#include "parsers/model/error.h"

typedef struct valgrind_log valgrind_log;

struct valgrind_log *valgrind_log_start(const char *pipe_path, GError **error);

/* Call once the run's processes are gone, and before the questions below. */
void valgrind_log_stop(struct valgrind_log *log);

void valgrind_log_free(struct valgrind_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(valgrind_log, valgrind_log_free)

/* The cause and the cure, if Valgrind itself gave up; else NULL. */
const char *valgrind_log_trouble(const struct valgrind_log *log);

/* What a sealed run was about to reach when tally stopped it; else NULL. */
const char *valgrind_log_stop_cause(const struct valgrind_log *log);

/* A limit of Valgrind's that the program ran into, and may have failed of; else NULL. */
const char *valgrind_log_limit(const struct valgrind_log *log);

/* What each thread waited for and where, if tally found a deadlock; else NULL. */
const char *valgrind_log_deadlock(const struct valgrind_log *log);

/* Whether tally ended the run since it slept for longer than its timeout. */
bool valgrind_log_overslept(const struct valgrind_log *log);

/* Whether the program had more threads than Valgrind made room for. */
bool valgrind_log_lacked_threads(const struct valgrind_log *log);

/* If a main stack overflowed, the highest limit in bytes that the program had set for one; else 0. */
guint64 valgrind_log_lacked_stack(const struct valgrind_log *log);

/* Why a stock engine's files would add up to a wrong sum; NULL if they do not. */
const char *valgrind_log_miscount(const struct valgrind_log *log);

unsigned valgrind_log_processes(const struct valgrind_log *log);

/* Whether this signal ended any process of the run. */
bool valgrind_log_died_of(const struct valgrind_log *log, int signal_number);

/* These need traced system calls. Whether the program asked for something to seed random numbers with. */
bool valgrind_log_drew_lots(const struct valgrind_log *log);

/* Whether it made a file, and whether that was Python's bytecode. */
bool valgrind_log_wrote_files(const struct valgrind_log *log);
bool valgrind_log_wrote_bytecode(const struct valgrind_log *log);

/* Whether it was one thread that waited for nothing outside. */
bool valgrind_log_was_alone(const struct valgrind_log *log);

/* How often it read a clock, if it kept doing so as it worked; else 0. */
unsigned valgrind_log_clock_polls(const struct valgrind_log *log);
