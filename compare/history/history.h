/* Stored results along a line of commits, and what changed in them. Commits are known by their position, from 0. */
#pragma once

#include "compare/verdict/comparison.h"

struct revision {
    char *id;
    char *subject; /* may be NULL */
    gint64 time;
    bool measured; /* a selected row has a result on it */
    bool broken;   /* selected rows were tried on it, and all failed */
};

/* What two points must share to be comparable. The strings are interned, and NULL where they play no part. */
struct basis {
    const char *fingerprint, *outside; /* for counts */
    const char *machine;               /* for samples */
    const char *definition, *toolchain;
};

struct point {
    double value; /* a count, or the median of one machine's samples */
    float spread; /* of a count over repeated runs; infinite if it varies by an unknown amount */
    unsigned commit;
    unsigned basis; /* in history.bases */
    bool exact : 1;
    bool drawn_out : 1;  /* a further draw failed */
    unsigned draws : 30; /* their place in trend.draws, plus 1; 0 if it has none */
};

/* One metric of one row. */
struct trend {
    const char *metric;
    enum metric_kind kind;
    double threshold; /* NAN if it is only shown */
    double floor;     /* of a count */
    double risk;      /* of taking luck for one step in a count */
    GPtrArray *draws; /* a GArray of int64_t for each point that has further draws */
    double per;       /* of a framework's row, points are for one iteration and draws for so many; else 1 */
    GArray *points;   /* struct point, oldest first; a commit may have one for each basis */
    unsigned basis;   /* the one that summaries show: the newest, or for samples that of the busiest machine */
    double drift;     /* what the changes within the threshold add up to on that basis; 0 unless past the threshold */
    unsigned drift_from, drift_to;
};

/* Counts on either side of it cannot be compared. */
struct rupture {
    unsigned from, to;
    const char *cause; /* "fingerprint", "definition", "toolchain" or "libraries" */
    const char *metric;
    double change;
};

struct gap {
    unsigned from, to;
};

/* One row through time. */
struct track {
    struct result *row; /* its identity and thresholds, as the newest commit has them */
    char *title;
    GPtrArray *trends; /* struct trend */
    GArray *failures;  /* unsigned: the commits on which it failed, oldest first */
    GArray *ruptures;  /* struct rupture */
    GArray *undrawn;   /* struct gap: where a drift may be luck, for want of draws */
    GArray *timings;   /* struct timing: see paired.h */
};

enum step_state {
    STEP_EXACT,     /* in counts */
    STEP_CONFIRMED, /* in samples, by paired runs of its two commits */
    STEP_SUSPECTED, /* in samples; no change to report until it is confirmed */
};
extern const char *const step_state_names[];

/* In order of rank: the highest among its metrics is a step's. */
enum step_draws { DRAWS_NOT_NEEDED, DRAWS_WANTED, DRAWS_AGREE };

struct effect {
    const char *metric;
    double old, new, change;
};

/* A change in one row. One of the commits after @from, up to @to, made it. */
struct step {
    const struct track *track;
    enum step_state state;
    enum step_draws draws;
    unsigned from, to;
    unsigned reruns; /* how often the two commits were timed in pairs */
    GArray *effects; /* struct effect: each metric that passed its threshold; there is at least one */
};

struct history {
    GArray *revisions; /* struct revision, oldest first */
    GPtrArray *tracks; /* struct track, in the order of the newest results */
    GArray *bases;     /* struct basis */
    GPtrArray *steps;  /* struct step: the newest first */
    unsigned damaged;  /* entries of notes that could not be read */
    char *commit_url;  /* a commit's id follows it; NULL if there is none */
    GStringChunk *strings;
};

#define history_revision(history, position) (&g_array_index((history)->revisions, struct revision, position))
#define history_basis(history, index) (&g_array_index((history)->bases, struct basis, index))
#define trend_point(trend, index) (&g_array_index((trend)->points, struct point, index))
#define step_effect(step, index) (&g_array_index((step)->effects, struct effect, index))

/* So many steps in counts share the false-alarm rate. */
#define STEPS_AT_RISK 100

/* Without results yet, on @commits (char *). collector.h fills it. */
struct history *history_new(const GPtrArray *commits);
void history_free(struct history *history);
DEFINE_AUTOPTR(history)

/* Whether a row that gates has stepped or drifted up. Suspicions do not count. */
bool history_regressed(const struct history *history);

/* Takes over @row. */
struct track *history_add_track(struct history *history, struct result *row);

/* NULL if the row has no points of @metric. */
const struct trend *track_trend(const struct track *track, const char *metric);

/* The first of its trends that drifts up, or else the first that drifts down; NULL if none does. */
const struct trend *track_drifting_trend(const struct track *track);

bool track_failed_on(const struct track *track, unsigned commit);

/* The points of @trend by basis: an array of struct point for each, oldest first. */
GPtrArray *trend_split(const struct trend *trend);

struct step *step_new(const struct track *track, enum step_state state, unsigned from, unsigned to);
void step_free(struct step *step);

/* Whether any of its metrics rose. */
bool step_regressed(const struct step *step);
