/*
 * All that a run could learn from files. Each part maps a path to its facts, such as "k=file s=644,12,1 c=HASH", with a
 * letter for each way in which the run used it; docs/inputs.md lists them. A path is relative to a place that every
 * machine can find, as in "checkout/data.txt", or else absolute.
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
