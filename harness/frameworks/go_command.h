/* Takes a `go test` command apart, as go itself does. */
#pragma once

#include "parsers/model/idioms.h"

/* Each array holds char *. Flags are in the form "-name=value". */
struct go_command {
    GPtrArray *go;       /* up to the word "test"; empty if the command is a test program that is already built */
    GPtrArray *building; /* flags for the compiler */
    GPtrArray *packages;
    GPtrArray *running; /* what the test program is to get: flags that choose benchmarks, and its own */
    const char *folder; /* of -C, or NULL */
};

struct go_command go_command_parse(char **words);
void go_command_clear(struct go_command *command);
DEFINE_AUTO(go_command)

/* Splits a pattern of -bench at each @separator that is outside brackets and parentheses. */
char **go_pattern_split(const char *pattern, char separator);

/* A pattern for any name but @names. Go's expressions cannot negate, so it lists where a name may part from them. */
char *go_pattern_except(const GPtrArray *names);
