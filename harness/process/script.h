/* Runs a user's shell script so that it stops at any failure that it does not test. */
#pragma once

#include <stdbool.h>

#define SCRIPT_SHELL "/bin/bash"

/* SCRIPT_SHELL's arguments for a benchmark's command. A status in @good_exits is no failure, anywhere in it. */
char **script_of_command(const char *script, const bool *good_exits);

/* The same for a build or a hook, in which echo and braces act as they do in /bin/sh. */
char **script_of_hook(const char *script);

/* Such as " at line 2: cc p.c | tee log", from what @script wrote when it was stopped; else empty. Takes NULLs. */
char *script_failure_place(const char *script, const char *stderr_tail);
