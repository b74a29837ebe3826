#include "harness/simulate/simulator.h"

#include "harness/process/elf_file.h"
#include "parsers/model/digest.h"
#include "parsers/model/spelling.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/utsname.h>

/* Goes up whenever a change to the harness or to tally changes the counts of an unchanged program. */
#define MODEL_VERSION "1"

/* The widest register; Valgrind refuses shorter lines. */
#define MIN_LINE_BYTES 32

const char *const cache_names[CACHES] = {"I1", "D1", "LL"};
static const char *const default_caches[CACHES] = {"32K,8,64", "32K,8,64", "8M,16,64"};
static const char *const simulated_names[] = {"none", "cache", "branch", "all", NULL};

static bool is_power_of_two(guint64 number)
{
    return number && !(number & (number - 1));
}

static char *parse_cache(const char *name, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^ *(\\d{1,10}) *([km]?)i?b? *, *(\\d{1,6}) *, *(\\d{1,6}) *$", text,
                                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 5) {
        fail(error, ERROR_INPUT, "--%s takes SIZE,WAYS,LINE, such as 32K,8,64, not '%s'", name, text);
        return NULL;
    }
    char unit = g_ascii_tolower(*parts[2]);
    guint64 size = g_ascii_strtoull(parts[1], NULL, 10) << (unit == 'm' ? 20 : unit == 'k' ? 10 : 0);
    guint64 ways = g_ascii_strtoull(parts[3], NULL, 10), line = g_ascii_strtoull(parts[4], NULL, 10);

    if (!is_power_of_two(line) || line < MIN_LINE_BYTES)
        fail(error, ERROR_INPUT, "--%s: the line size must be a power of two, %d or more", name, MIN_LINE_BYTES);
    else if (size <= line || size > G_MAXINT)
        fail(error, ERROR_INPUT, "--%s: the size must be more than one line and less than 2 GiB", name);
    else if (!ways || size % (ways * line) || !is_power_of_two(size / (ways * line)))
        fail(error, ERROR_INPUT, "--%s: the number of sets, SIZE / (WAYS * LINE), must be a power of two", name);
    else
        return g_strdup_printf("%d,%d,%d", (int)size, (int)ways, (int)line);
    return NULL;
}

struct simulator *simulator_new(const char *engine, const char *simulated, char *const caches[CACHES], GError **error)
{
    g_autoptr(simulator) simulator = g_new0(struct simulator, 1);
    int choice = simulated ? word_choose("simulation", simulated, simulated_names, error) : SIMULATE_ALL;
    if (choice < 0 || !(simulator->engine = engine_find(engine, error)))
        return NULL;
    simulator->simulated = choice;
    for (int i = 0; i < CACHES; i++)
        if (!(simulator->caches[i] = parse_cache(cache_names[i], caches[i] ? caches[i] : default_caches[i], error)))
            return NULL;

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
        .caches = (const char *const *)simulator->caches,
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

/* A distribution's patches change the code and keep the version. */
static char *libc_identity(void)
{
    Dl_info library;
    g_auto(elf_file) file = {0};
    if (dladdr(gnu_get_libc_version(), &library))
        elf_file_read(library.dli_fname, &file);
    return g_strdup_printf("glibc %s %.8s", gnu_get_libc_version(), file.build_id ? file.build_id : "");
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
    if (!conditions->checkout->namespaces)
        fields_set(fingerprint, "valgrind_path", simulator->valgrind->library);

    fields_foreach (node, conditions->passed) {
        g_autofree char *key = g_strconcat("env.", field_key(node), NULL);
        g_autofree char *digest = digest_of_text(field_value(node));
        fields_set(fingerprint, key, digest);
    }
}
