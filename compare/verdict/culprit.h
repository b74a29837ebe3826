/* A function that accounts for part of a row's change, with the source lines that say why. */
#pragma once

#include "compare/verdict/flames.h"

struct culprit_line {
    char *file;
    guint64 number[OLD_AND_NEW]; /* 0 where the side lacks the line, or if it is unknown */
    char *text;                  /* NULL without the source */
    char *old_text;              /* NULL unless the line was rewritten */
    char *callee;                /* where most of the line's change arose; NULL for its own code */
    bool touched;                /* added, removed or rewritten */
    double cost[OLD_AND_NEW];
};

struct culprit {
    char *name;
    char *metric;
    char *file; /* NULL if unknown */
    bool own;   /* the user's code, whose cost includes the libraries that it called */
    bool inlined;
    double cost[OLD_AND_NEW];
    double calls[OLD_AND_NEW]; /* NAN if unknown */
    GArray *lines; /* struct culprit_line, which it owns: those that moved, and their neighbours, in order */
};

struct culprit *culprit_new(const char *name, const char *metric, double old, double new);
void culprit_free(struct culprit *culprit);
DEFINE_AUTOPTR(culprit)

/* An empty array that owns struct culprit. */
GPtrArray *culprits_new(void);

/* Whether both name the same functions, for about the same amounts. */
bool culprits_are_alike(const GPtrArray *first, const GPtrArray *second);

json_t *culprits_to_json(const GPtrArray *culprits);

/* Adds those in @array, which may be NULL, to @culprits. */
bool culprits_from_json(json_t *array, GPtrArray *culprits, GError **error);
