/* What a build read and wrote. It is stopped where it would take the other side's files for its own. */
#pragma once

#include "harness/process/builds/family.h"
#include "harness/process/checkout.h"
#include "parsers/model/fields.h"

struct trace {
    const struct checkout *checkout;
    const GPtrArray *given_up; /* char *: outside folders that it would have built in; may be NULL */
    struct family *family;
    GHashTable *writers;  /* from a name in the checkout to a GPtrArray of struct member */
    GHashTable *appended; /* the names that it added to without making them anew */
    GTree *outside;       /* from a path that it used there to what it found; see outside_state() */
    GHashTable *written_outside;
    GError *refusal;
    bool is_whole;         /* nothing went unseen */
    bool wanted_privilege; /* it ran a program such as sudo, which cannot work while it is traced */
};

struct trace *trace_new(const struct checkout *checkout, const GPtrArray *given_up);
void trace_free(struct trace *trace);
DEFINE_AUTOPTR(trace)

/* Calls @build, which starts a launcher. Only with @lookups can the trace be whole. */
void trace_run(struct trace *trace, bool lookups, void (*build)(void *data), void *data);

/* Whether an entry of trace.outside is still true. */
bool outside_holds(const char *path, const char *state);
