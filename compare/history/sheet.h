/* What a history report says, as tables of text that is not yet escaped. Every format but JSON renders it. */
#pragma once

#include "compare/history/view.h"
#include "compare/report/table.h"

#define SHOWN_DIGITS 12

struct entry {
    char *text;
    enum tone tone;
    double order;              /* what it sorts by; NAN for its text */
    const struct track *track; /* if it names one */
    const struct trend *trend; /* if it is the sparkline of one */
    bool names_commit;         /* the one at the position @order */
};

struct section {
    const char *title;
    GPtrArray *headings; /* char * */
    GString *alignments; /* an 'l' or an 'r' for each column */
    GArray *entries;     /* struct entry, line by line */
    unsigned left_out;   /* lines */
};

struct sheet {
    char *scope;         /* which commits were looked at */
    GPtrArray *sections; /* struct section: the benchmarks, then the findings. None is empty */
    char *conclusion;
    enum tone tone;
};

/* A list of findings has at most @most lines, the newest, unless the view asks for detail. */
struct sheet *sheet_new(const struct history_view *view, unsigned most);
void sheet_free(struct sheet *sheet);
DEFINE_AUTOPTR(sheet)

#define section_entry(section, index) (&g_array_index((section)->entries, struct entry, index))

/* "regressed" or "improved". */
const char *verdict_of_rise(bool rose);

/* The heading of a metric, or its name. */
const char *heading_of(const char *metric);

/* "Ir +4.1%". */
char *change_words(const char *metric, double change);

/* In UTC. */
char *revision_date(const struct revision *revision);

/* Its first digits and its subject. */
char *commit_words(const struct history *history, unsigned position);

/* The commit that made @step, with its subject, or those that may have. */
char *step_suspects(const struct history *history, const struct step *step);
