/* All that is the same for every simulation of one command line. */
#ifndef HARNESS_SIMULATE_SIMULATOR_H
#define HARNESS_SIMULATE_SIMULATOR_H

#include "harness/simulate/engine.h"

struct simulator {
    const struct engine *engine;
    struct valgrind *valgrind;
    enum simulated simulated;
    char *caches[CACHES];
};

typedef struct simulator simulator;

/* Takes what the user typed; each NULL stands for the default. A cache is "SIZE,WAYS,LINE", such as "32K,8,64". */
struct simulator *simulator_new(const char *engine, const char *simulated, char *const caches[CACHES], GError **error);
void simulator_free(struct simulator *simulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(simulator, simulator_free)

/* A run for totals, to adjust and hand to simulation_run(). */
struct request simulator_request(const struct simulator *simulator);

/* Adds all that makes counts incomparable. Variables go in as hashes, since they may hold secrets. */
void simulator_fingerprint(const struct simulator *simulator, const struct conditions *conditions, GTree *fingerprint);

#endif
