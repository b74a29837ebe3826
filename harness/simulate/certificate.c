#include "harness/simulate/certificate.h"

#include <string.h>

/* In instructions: some tens of microseconds, which is too short for a program to learn its own speed. */
#define SHORTEST_CALIBRATION 100000

static char *value_of(char *line, const char *key)
{
    return g_str_has_prefix(line, key) ? line + strlen(key) : NULL;
}

struct certificate certificate_read(GPtrArray *profiles)
{
    struct certificate certificate = {.causes = g_ptr_array_new()};
    guint pinned = 0;
    double clock_span = 0, clock_timed = 0;
    array_foreach (const struct profile *profile, profiles) {
        array_foreach (char *line, profile->descriptions) {
            char *value;
            pinned += !strcmp(line, "pinned: yes");
            certificate.wrote_files |= !strcmp(line, "wrote-files: yes");
            certificate.wrote_bytecode |= !strcmp(line, "wrote-bytecode: yes");
            certificate.alone |= !strcmp(line, "alone: yes");
            certificate.drew_lots |= !strcmp(line, "drew-lots: yes");
            if ((value = value_of(line, "clock-polls: ")))
                certificate.clock_polls = g_ascii_strtod(value, NULL);
            else if ((value = value_of(line, "varies: ")))
                g_ptr_array_add(certificate.causes, value);
            else if ((value = value_of(line, "clock-span: ")))
                clock_span = g_ascii_strtod(value, NULL);
            else if ((value = value_of(line, "clock-timed: ")))
                clock_timed += g_ascii_strtod(value, NULL);
            else if ((value = value_of(line, "clock-steered: ")))
                certificate.clock_steered += g_ascii_strtod(value, NULL);
        }
    }
    /* Spans say nothing of a tree of processes, in which each may read the clock once. */
    if (profiles->len == 1 && clock_span < SHORTEST_CALIBRATION)
        certificate.clock_steered = 0;
    certificate.clock_steered += clock_timed;
    certificate.pinned = pinned == profiles->len;
    return certificate;
}

void certificate_clear(struct certificate *certificate)
{
    g_ptr_array_unref(certificate->causes);
}
