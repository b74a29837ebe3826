#include "harness/simulate/simulator.h"

#include "harness/simulate/libc.h"
#include "parsers/model/digest.h"
#include "parsers/model/quantity.h"
#include "parsers/model/spelling.h"

#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/utsname.h>

/* Goes up whenever a change to the harness or to tally changes the counts of an unchanged program. */
#define MODEL_VERSION "3"

static const char *const default_caches[CACHES] = {"32K,8,64", "32K,8,64", "8M,16,64"};
static const char *const simulated_names[] = {"none", "cache", "branch", "all", NULL};

struct simulator *simulator_new(const char *engine, const char *simulated, char *const caches[CACHES], GError **error)
{
    g_autoptr(simulator) simulator = g_new0(struct simulator, 1);
    int choice = simulated ? word_choose("simulation", simulated, simulated_names, error) : SIMULATE_ALL;
    if (choice < 0 || !(simulator->engine = engine_find(engine, error)))
        return NULL;
    simulator->simulated = choice;
    for (int i = 0; i < CACHES; i++) {
        if (!(simulator->caches[i] = cache_parse(caches[i] ? caches[i] : default_caches[i], error))) {
            g_prefix_error(error, "--%s: ", cache_names[i]);
            return NULL;
        }
    }

    simulator->valgrind = valgrind_find(error);
    if (!simulator->valgrind || (simulator->engine->check && !simulator->engine->check(simulator->valgrind, error)))
        return NULL;
    return g_steal_pointer(&simulator);
}

void simulator_free(struct simulator *simulator)
{
    if (!simulator)
        return;
    valgrind_free(simulator->valgrind);
    for (int i = 0; i < CACHES; i++)
        g_free(simulator->caches[i]);
    g_free(simulator);
}

struct request simulator_request(const struct simulator *simulator)
{
    return (struct request){
        .engine = simulator->engine,
        .valgrind = simulator->valgrind,
        .caches = {simulator->caches[CACHE_I1], simulator->caches[CACHE_D1], simulator->caches[CACHE_LL]},
        .simulated = simulator->simulated,
        .detail = PROFILE_TOTALS,
        .cpu = -1,
    };
}

/* Valgrind shows programs one of a few processors, chosen by what the real one can do. */
static char *cpu_class(void)
{
#ifdef __x86_64__
    return g_strdup(__builtin_cpu_supports("avx2") ? "avx2" : __builtin_cpu_supports("avx") ? "avx" : "sse");
#else
    return g_strdup_printf("%lx", getauxval(AT_HWCAP));
#endif
}

/* Some containers refuse the call. */
static bool can_fix_addresses(void)
{
    int usual = personality(0xffffffff);
    return usual >= 0 && personality(usual | ADDR_NO_RANDOMIZE) >= 0 && personality(usual) >= 0;
}

void simulator_fingerprint(const struct simulator *simulator, const struct conditions *conditions, GTree *fingerprint)
{
    struct utsname system;
    uname(&system);
    g_autofree char *cpu = cpu_class(), *libc = libc_identity();
    fields_set(fingerprint, "engine", simulator->engine->name);
    fields_set(fingerprint, "model", MODEL_VERSION);
    fields_set(fingerprint, "valgrind", simulator->valgrind->version);
    fields_set(fingerprint, "sim", simulated_names[simulator->simulated]);
    for (int i = 0; i < CACHES && (simulator->simulated & SIMULATE_CACHE); i++)
        fields_set(fingerprint, cache_names[i], simulator->caches[i]);
    fields_set(fingerprint, "architecture", system.machine);
    fields_set(fingerprint, "cpu", cpu);
    fields_set(fingerprint, "libc", libc);
    fields_set(fingerprint, "namespaces", conditions->checkout->namespaces ? "yes" : "no");
    if (!can_fix_addresses())
        fields_set(fingerprint, "addresses", "random");
    fields_set(fingerprint, "path", conditions->checkout->shown);

    fields_foreach (node, conditions->passed) {
        g_autofree char *key = g_strconcat("env.", field_key(node), NULL);
        g_autofree char *digest = digest_of_text(field_value(node));
        fields_set(fingerprint, key, digest);
    }
}
