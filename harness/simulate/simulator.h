/* All that is the same for every simulation of one command line. */
#pragma once

#include "harness/simulate/engine.h"

struct simulator {
    const struct engine *engine;
    struct valgrind *valgrind;
    enum simulated simulated;
    char *caches[CACHES];
};

/* Takes what the user typed; each NULL stands for the default. A cache is "SIZE,WAYS,LINE", such as "32K,8,64". */
struct simulator *simulator_new(const char *engine, const char *simulated, char *const caches[CACHES], GError **error);
void simulator_free(struct simulator *simulator);
DEFINE_AUTOPTR(simulator)

/* A run for totals, to adjust and hand to simulation_run(). */
struct request simulator_request(const struct simulator *simulator);

/* Adds all that makes counts incomparable. Variables go in as hashes, since they may hold secrets. */
void simulator_fingerprint(const struct simulator *simulator, const struct conditions *conditions, GTree *fingerprint);
