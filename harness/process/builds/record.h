/* All that is known of a kept checkout, as its last build left it. */
#pragma once

#include "harness/process/builds/lineage.h"

struct build_record {
    GTree *about;
    GTree *sources;   /* the signatures of the user's files that it was filled from */
    GTree *files;     /* the signatures of its own */
    GTree *digests;   /* of small files that the build wrote and read */
    GTree *outside;   /* see struct trace */
    GTree *installed; /* the signatures of what the build wrote outside */
    struct lineage lineage;
};

void build_record_init(struct build_record *record);
void build_record_clear(struct build_record *record);

/* Leaves @record as it is if the file is missing or damaged. */
void build_record_read(struct build_record *record, const char *path);
void build_record_write(struct build_record *record, const char *path);
