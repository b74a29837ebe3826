/* Keeps the builds and simulations of all sweeps on this machine away from their timed runs, and those apart. */
#pragma once

#include "parsers/model/error.h"

struct quiet {
    int machine; /* shared for work, exclusive for timing */
    int queue;   /* shared by all who want to time; work starts only when there is none */
};

typedef struct quiet quiet;

/* Waits until nobody times or wants to. Then the caller may build and simulate. */
struct quiet *quiet_join(GError **error);

/* Waits until all others have finished their work, and keeps them waiting until quiet_leave(). */
bool quiet_take_machine(struct quiet *quiet, GError **error);

void quiet_leave(struct quiet *quiet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(quiet, quiet_leave)
