#pragma once

#include "compare/history/bisection.h"
#include "compare/history/history.h"

struct bisection {
    const struct history *history; /* for its commits: GOOD first, BAD last */
    const GArray *narrowings;      /* struct narrowing, all finished */
    unsigned builds, reused;
};

/* The oldest commit that a narrowing blames alone; NULL if there is none. */
const char *bisection_culprit(const struct bisection *bisection);

char *bisection_render_text(const struct bisection *bisection);
char *bisection_render_json(const struct bisection *bisection);
