/* The seal: a program that is told a false date or false entropy makes false decisions, so nothing that it does may
 * last. What it writes goes to a private folder, and what cannot go there stops the run before the call is made. */
#pragma once

#include "harness/tally/run/run.h"

/* The parts of the seal's folder. FILES mirrors the root, and has what the run made or changed. */
#define SEAL_FILES "/files"
#define SEAL_COPIES "/copies"
#define SEAL_SCRIPTS "/scripts"

static inline Bool seal_is_on(void)
{
    return run->seal[0];
}

/* For a new run: takes or makes the folder, and returns a descriptor that holds it; negative without a seal. */
Word seal_create(void);

/* Ends every process of the run, since the program is about to reach what @cause names. Without a seal, nothing. */
void seal_stop(const HChar *cause);

/* Ends every process of the run. */
void seal_end_run(void);

/* Ends this process if another has stopped the run. */
void seal_follow_stop(void);

/* Removes a folder that the caller did not ask for, when the run's first process ends. */
void seal_finish(void);
