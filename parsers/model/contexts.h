/* Costs by calling context: for each stack that a run had, what was spent at its top. */
#pragma once

#include "parsers/model/profile.h"

enum site_kind {
    SITE_NATIVE,
    SITE_SCRIPT, /* a function that a runtime interprets, or compiles as it runs */
    SITE_KERNEL, /* no code of the program: a system call, or a wait */
    SITE_WAKING, /* after a wait: the frames from here on are those of the thread that ended it */
};

/* Where the compiler's own libraries have their sources. */
static inline bool is_system_source(const char *file)
{
    return g_str_has_prefix(file, "/usr/") || g_str_has_prefix(file, "/rustc/");
}

/* One line of one function. Its strings come from profile_intern(). */
struct site {
    const char *object, *file, *function;
    guint line; /* 0 if unknown */
    enum site_kind kind;
    gboolean inlined; /* into its caller */
    guint index;      /* in contexts.sites */
};

/* A site, as reached through the call at its caller's site. */
struct call_context {
    struct call_context *caller; /* NULL at the bottom of a stack */
    const struct site *site;
    struct call_context *first_callee, *next_sibling;
    guint index;    /* in contexts.all */
    int64_t self[]; /* for each event of the profile */
};

struct contexts {
    struct profile *profile; /* has the events and the strings; contexts_settle() adds the rest */
    GPtrArray *sites;
    GPtrArray *all; /* each after its caller */
    GHashTable *site_index, *context_index;
};

/* Has the events and the header of @like, and no costs. */
struct contexts *contexts_new(const struct profile *like);
void contexts_free(struct contexts *contexts);
DEFINE_AUTOPTR(contexts)

/* These two find an entry or add it. The strings of @wanted may be any, and NULL where unknown. */
const struct site *contexts_site(struct contexts *contexts, const struct site *wanted);
struct call_context *contexts_enter(struct contexts *contexts, struct call_context *caller, const struct site *site);

/* Adds the contexts up into the profile's totals, functions, lines and calls. Call it once, when all costs are in. */
void contexts_settle(struct contexts *contexts);

/* For a profile that has no stacks: each of its lines, or else of its functions, is a stack of one frame. */
struct contexts *contexts_of_flat_profile(const struct profile *flat);
