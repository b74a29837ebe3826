/* The call stacks of one row on both sides, few enough to be saved with a comparison. */
#ifndef COMPARE_VERDICT_FLAMES_H
#define COMPARE_VERDICT_FLAMES_H

#include "compare/explain/stacks.h"
#include "parsers/model/json_values.h"

struct flames {
    char *metric;
    json_t *frames; /* [depth, name, old self cost, new self cost] for each, a caller before its callees */
};

/* The smallest frames are folded into one for each caller. */
struct flames *flames_new(const char *metric, const struct frame *root);
void flames_free(struct flames *flames);

json_t *flames_to_json(const struct flames *flames);
struct flames *flames_from_json(json_t *object, GError **error);

/* Its names stay those of @flames. */
struct frame *flames_to_frames(const struct flames *flames);

#endif
