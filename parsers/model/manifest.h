/*
 * All that a run could learn from files, in two parts: inside the checkout and the private folders, and outside. Each
 * has a line for each path, with a tab and then its facts, such as "k=file s=644,12,1 c=HASH":
 *
 *   k         what is there: a file, a folder, a link and its target, another name of a file, or an error
 *   s t m     its mode, size and links; its real time; its extended attributes
 *   c b       its content and holes; Python's bytecode without its time stamp. Hashes are 160 bits of SHA-256
 *   l         the names and types in a folder
 *   r w x o   whether the run may read, write or run it, and whether it owns it
 *   p         it was run as code
 *
 * A path starts with a place that every machine can find (checkout, private, valgrind, or pathN for the prefix of the
 * Nth folder on PATH), or else is absolute.
 */
#pragma once

#include "parsers/model/fields.h"
#include "parsers/model/idioms.h"

#include <stdbool.h>

#define IN_CHECKOUT "checkout"

struct manifest {
    GTree *inside;   /* the checkout, HOME and TMPDIR */
    GTree *outside;  /* all else, which few changes touch */
    bool is_local;   /* it has a path that may be private, and so must not leave this machine */
    bool is_partial; /* the run may have learnt more, or something else */
};

typedef struct manifest manifest;

struct manifest *manifest_new(void);
struct manifest *manifest_ref(struct manifest *manifest);
void manifest_unref(struct manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(manifest, manifest_unref)

/* A line for each path. Reading returns false, with some lines added, if @text is not of that form. */
char *manifest_part_to_text(GTree *part);
bool manifest_part_read(GTree *part, const char *text);

/* Names a part by its content. */
char *manifest_part_id(GTree *part);

/* The first path on which the two parts contradict each other, other than by its time; NULL if there is none. */
const char *manifest_contradiction(GTree *a, GTree *b);

/* Whether @facts has one for the letter @use. */
bool facts_have(const char *facts, char use);

/* The letters of @facts. */
char *facts_uses(const char *facts);

/* Whether some letter of both, other than those in @ignored, has two values. */
bool facts_contradict(const char *a, const char *b, const char *ignored);
