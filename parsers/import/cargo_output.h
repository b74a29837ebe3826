/* Tells a repeat of a benchmark from its namesake in another program, by the lines with which cargo starts each. */
#pragma once

#include "parsers/import/rows.h"

struct cargo_output {
    struct rows *rows;
    char *program;      /* that is running; empty if cargo's own lines were not saved */
    GHashTable *firsts; /* from a name to the program that had it first */
};

struct cargo_output cargo_start(struct rows *rows);
void cargo_output_clear(struct cargo_output *output);
DEFINE_AUTO(cargo_output)

void cargo_follow(struct cargo_output *output, const char *line);

/* A later namesake has its program as the variant. */
struct result *cargo_row(struct cargo_output *output, const char *name);
