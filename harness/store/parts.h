/* The parts of manifests, each under its id, on their way between rows, files and the notes. */
#pragma once

#include "parsers/model/json_values.h"
#include "parsers/model/results.h"

struct parts {
    GTree *shared; /* from an id to its text */
    GTree *local;  /* the same for outside parts that must not leave this machine */
};

#define PARTS_EMPTY                                                                                                    \
    {                                                                                                                  \
        fields_new(), fields_new()                                                                                     \
    }
void parts_clear(struct parts *parts);
DEFINE_AUTO(parts)

/* Adds what is worth keeping of the manifests of @results: each outside part, and the inside of a row with a key. */
void parts_gather(struct parts *parts, const struct results *results);

/* Adds @parts to a file's @root. */
void parts_to_json(const struct parts *parts, json_t *root);

/* Gives the rows of @results their manifests, as far as @root has them sound. */
void parts_attach(json_t *root, struct results *results);

/* Whether @id has the form of one, and so is fit for a path. */
bool part_id_is_valid(const char *id);

/* NULL unless @text is the part that @id names. Both may be NULL. */
GTree *part_read(const char *id, const char *text);

/* Shares the parts. Without @inside it is partial. */
struct manifest *manifest_of_parts(GTree *inside, GTree *outside);
