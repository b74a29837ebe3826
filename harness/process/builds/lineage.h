/*
 * Which files of a checkout a build made from which. What a process read went into all that it and its descendants
 * wrote or, if none of that is left, into what its parent's did: so a header goes into an object, and a Makefile into
 * everything.
 */
#pragma once

#include "harness/process/builds/trace.h"

struct lineage {
    GTree *steps;    /* from a file to the ids of the steps that read it, a line for each */
    GTree *products; /* from such an id to files, likewise */
};

void lineage_clear(struct lineage *lineage);
DEFINE_AUTO(lineage)

/* @files has the signatures of what the build left. */
struct lineage lineage_of_trace(const struct trace *trace, GTree *files);

void lineage_add(struct lineage *lineage, const struct lineage *more);

/* Whether @later has made anew from @file all that @lineage had made from it and that is still among @files. */
bool lineage_follows(const struct lineage *lineage, const struct lineage *later, const char *file, GTree *files);

/* Whether a file that a build wrote only serves to decide what to build next time, which we check ourselves. */
bool is_bookkeeping(const char *name);
