/* Fills a history from the text of notes, keeping one number for each point and none of the text. */
#pragma once

#include "compare/history/history.h"

typedef struct collector collector;

/* Keeps the rows that @globs select, and of those the metrics with a threshold or in @columns. It borrows all four. */
struct collector *collector_new(struct history *history, const struct rules *rules, char **globs, char **columns);
void collector_free(struct collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(collector, collector_free)

/* Whether rows with these two different HASH_OUTSIDE ids saw every outside file that both used alike. */
typedef bool outside_test(const char *id, const char *other_id, const void *data);

/* Without this, any two such rows are taken to differ. */
void collector_use_manifests(struct collector *collector, outside_test *agree, const void *data);

/* Notes must come newest first, since the newest thresholds apply. @text is cut up. */
void collector_add_note(struct collector *collector, unsigned commit, char *text);

/* Finds the steps, drifts and ruptures. */
void collector_finish(struct collector *collector);
