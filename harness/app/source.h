/* The one way to open a side: here a checkout, its suite and the description of its build come together. */
#pragma once

#include "harness/app/project.h"
#include "harness/measure/side.h"

struct source {
    const char *label;
    struct suite *suite;           /* taken over; NULL after an error */
    const struct variant *variant; /* may be NULL */

    /* Either a folder of the user's, which is taken over, or a temporary checkout of the project. */
    struct checkout *folder;
    const struct project *project;
    const char *commit; /* NULL for the work tree */

    bool outline;   /* nothing is checked out: the side only tells what it would store */
    bool kept;      /* the checkout and its build may be kept for later commands, and come from earlier ones */
    bool silent;    /* the caller shows progress */
    bool described; /* results.build is filled, as stored results need */
    bool no_origin; /* git is not asked for the commit and dirtiness of a folder or the work tree */
};

/* The side has no trials yet. @settings outlive it. */
struct side *side_open(struct source source, const struct settings *settings, GError **error);

/* Opens the settings of a use that goes through many commits. A @build_timeout of 0 is the default. */
bool settings_open_for_commits(struct settings *settings, const struct context *context, double build_timeout,
                               GError **error);

/*
 * One of many commits, under its own suite or else the held one. If its own cannot be read, the side is broken, and
 * *@fault, if that is wanted, says why. @variant may be NULL.
 */
struct side *side_of_commit(const struct project *project, const char *commit, const char *variant, bool outline,
                            const struct settings *settings, GError **fault, GError **error);
