#include "harness/native/machine.h"

#include <stdbool.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HASH_LENGTH 12

char *machine_setting(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

int machine_paranoid_level(void)
{
    g_autofree char *level = machine_setting("/proc/sys/kernel/perf_event_paranoid");
    return level ? (int)g_ascii_strtoll(level, NULL, 10) : 2;
}

const struct machine_switch *machine_turbo_switch(void)
{
    static const struct machine_switch switches[] = {
        {MACHINE_CPUS "/intel_pstate/no_turbo", "1"},
        {MACHINE_CPUS "/cpufreq/boost", "0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (g_file_test(switches[i].path, G_FILE_TEST_EXISTS))
            return &switches[i];
    return NULL;
}

/* Virtual machines give one name to several generations, and Arm gives none, so the numbers count too. */
static char *describe_cpu(void)
{
    static const char *const keys[] = {"model name", "cpu family", "model", "CPU implementer", "CPU part", "cpu"};
    g_autofree char *text = machine_setting("/proc/cpuinfo");
    GString *description = g_string_new(NULL);
    for (size_t i = 0; text && i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *pattern = g_strdup_printf("^%s\\s*: *(.+)$", keys[i]);
        g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(line, text, 0, &match))
            continue;
        g_autofree char *value = g_match_info_fetch(match, 1);
        g_string_append_printf(description, "%s%s%s%s", description->len ? ", " : "", i ? keys[i] : "", i ? " " : "",
                               g_strchomp(value));
    }
    return g_string_free(description, description->len == 0);
}

/* Each governor in use, once. */
static char *describe_governors(void)
{
    GString *names = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int cpu = 0, count = get_nprocs_conf(); cpu < count; cpu++) {
        g_autofree char *path = g_strdup_printf(MACHINE_CPUS "/cpu%d/cpufreq/scaling_governor", cpu);
        g_autofree char *name = machine_setting(path);
        if (name && g_hash_table_add(seen, g_strdup(name)))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    return g_string_free(names, names->len == 0);
}

static char *describe_switch(const struct machine_switch *which)
{
    g_autofree char *state = which ? machine_setting(which->path) : NULL;
    return state ? g_strdup(g_str_equal(state, which->off) ? "off" : "on") : NULL;
}

/* In whole GiB, since what the kernel reserves differs from boot to boot. */
static char *describe_memory(void)
{
    guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return g_strdup_printf("%u GiB", (unsigned)(bytes >> 30) + 1);
}

static void take(GTree *fields, const char *key, char *value)
{
    fields_set(fields, key, value);
    g_free(value);
}

static char *short_hash(const char *key, const char *text)
{
    char *hash = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
    hash[HASH_LENGTH] = '\0';
    return hash;
}

/* The secret keys the hash, so that nobody can test guesses at the host's name. Clones of an image share it. */
static char *identify(const char *host, const char *class)
{
    g_autofree char *secret = machine_setting("/etc/machine-id");
    if (!secret || !*secret) {
        g_free(secret);
        secret = machine_setting("/proc/sys/kernel/random/boot_id");
    }
    g_autofree char *text = g_strjoin("\n", PACKAGE, host, class, NULL);
    return short_hash(secret ? secret : "", text);
}

GTree *machine_describe(void)
{
    struct utsname system;
    uname(&system);
    GTree *fields = fields_new();
    fields_set(fields, "architecture", system.machine);
    fields_set(fields, "kernel", system.release);
    take(fields, "cpu", describe_cpu());
    take(fields, "cores", g_strdup_printf("%d", get_nprocs()));
    take(fields, "memory", describe_memory());
    take(fields, "governor", describe_governors());
    take(fields, "turbo", describe_switch(machine_turbo_switch()));
    take(fields, "smt", describe_switch(&(struct machine_switch){MACHINE_CPUS "/smt/active", "0"}));

    g_autofree char *all = fields_join(fields, "\n");
    take(fields, "class", short_hash(PACKAGE, all));
    take(fields, "id", identify(system.nodename, fields_get(fields, "class")));
    return fields;
}
