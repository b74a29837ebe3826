/* Keeps parent and child from running at once, for as long as the program allows. A new child is held until its parent
 * waits for it or for input, and the parent is then held until the child has ended. When that cannot go on, all are
 * let go for the rest of the run, and "concurrent processes" is a cause. */
#pragma once

#include "harness/tally/run/run.h"

/* Returns when it is this process's turn. */
void turns_start(void);

void turns_before_fork(struct task *child);
void turns_after_fork(struct task *child, Bool until_exec);
void turns_begin_child(Bool until_exec);

/* A child that is still held outlives this image. */
void turns_end_image(void);

/* This process may block until another acts. */
void turns_expect_wait(void);

/* This process needs input that is not there yet: runs its child, if it has one waiting. */
void turns_await_input(void);

/* Ends the turns if a process has been kept waiting for long on the pinned clock. */
void turns_check_patience(void);

/* No other thread or process of the run can be running. */
Bool turns_are_serial(void);
