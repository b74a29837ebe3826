/* What stands between this machine and good native measurements. Looks, and changes nothing. */
#pragma once

#include <glib.h>

enum health {
    HEALTH_GOOD,
    HEALTH_LIMITED, /* something cannot be measured, or is noisier than it need be */
    HEALTH_BROKEN,  /* a whole kind of measurement fails */
};

struct finding {
    const char *topic;
    enum health health;
    char *text;
    char *remedy; /* a shell command, or advice where none would do; NULL if all is well */
};

/* An array of struct finding that frees them. */
GPtrArray *findings_new(void);
void findings_add(GPtrArray *findings, const char *topic, enum health health, const char *remedy, const char *format,
                  ...) G_GNUC_PRINTF(5, 6);

/* Adds findings on counters, namespaces, backtraces, the governor, turbo, SMT and load. */
void doctor_examine(GPtrArray *findings);
