/* Text in aligned columns, the same in every locale. */
#pragma once

#include <glib.h>

typedef struct grid grid;

/* @alignments has an 'l' or an 'r' for each column. */
struct grid *grid_new(const char *alignments);
void grid_free(struct grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grid, grid_free)

/* Fills the next cell, line by line, with a harmless copy of @text. @colour is an SGR code that lasts, or NULL. */
void grid_add(struct grid *grid, const char *text, const char *colour);

/* Like grid_add(), without colour, and frees @text. */
void grid_take(struct grid *grid, char *text);

/* The spaces between two columns; 2 unless set. */
void grid_set_gap(struct grid *grid, int gap);

void grid_widen_column(struct grid *grid, unsigned column, int width);

void grid_print(const struct grid *grid, GString *out, const char *indent);

/* Adds a cell for each of the NULL-terminated @headings. */
void grid_add_headings(struct grid *grid, const char *const *headings);
