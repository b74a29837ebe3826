/* One source file in both its versions. */
#pragma once

#include "compare/explain/line_pairs.h"

#include <stdint.h>

#define SOURCE_SIZE_LIMIT (64 << 20)

struct source_file {
    char *name; /* from the checkout's root, if it lies there */
    bool own;   /* the user's, and not a library's */
    char *paths[OLD_AND_NEW];

    /* Read when first needed. A file that cannot be read has no lines. */
    GPtrArray *texts[OLD_AND_NEW];
    GArray *pairs;
    guint *places[OLD_AND_NEW];
};

struct source_file *source_file_new(const char *name, const char *old_path, const char *new_path);
void source_file_free(struct source_file *source);
DEFINE_AUTOPTR(source_file)

/* A line's place is the same on both sides, and follows the order of the file. Place 0 is that of the unknown line 0.
 */
uint64_t source_place(struct source_file *source, int side, uint64_t number);
struct line_pair source_pair(struct source_file *source, uint64_t place);

/*
 * The first place with code that the change touched in the function that starts at @start; 0 if there is none. The
 * function is taken to end where the indentation does.
 */
uint64_t source_first_edit(struct source_file *source, uint64_t start);

/* NULL if that side lacks the line or the file. */
const char *source_text(struct source_file *source, int side, uint64_t place);
