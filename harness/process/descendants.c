#include "harness/process/descendants.h"

#include "harness/process/process_table.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS 1000000000LL

void descendants_list(pid_t ancestor, GArray *ids)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct process_entry));
    DIR *folder = opendir("/proc");
    for (struct process_entry entry; folder && process_table_next(folder, &entry);)
        g_array_append_val(all, entry);
    if (folder)
        closedir(folder);

    guint next = ids->len;
    for (pid_t parent = ancestor; parent; parent = next < ids->len ? g_array_index(ids, pid_t, next++) : 0)
        for (guint i = 0; i < all->len; i++)
            if (g_array_index(all, struct process_entry, i).parent == parent)
                g_array_append_val(ids, g_array_index(all, struct process_entry, i).id);
}

/* Empty if the process has gone. */
static char *read_entry(pid_t id, const char *name, gsize *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, size, NULL) ? text : g_strdup("");
}

static char *read_link(pid_t id, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, name);
    return g_file_read_link(path, NULL);
}

/* Adds the first group of each match of @pattern, between @prefix and @suffix. */
static void add_matches(GPtrArray *found, const char *text, const char *pattern, const char *prefix, const char *suffix)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_ptr_array_add(found, g_strconcat(prefix, group, suffix, NULL));
    }
}

static bool holds_one_of(pid_t id, GPtrArray *files)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", id);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *number; folder && (number = g_dir_read_name(folder));) {
        g_autofree char *name = g_build_filename("fd", number, NULL);
        g_autofree char *file = read_link(id, name);
        if (file && g_ptr_array_find_with_equal_func(files, file, g_str_equal, NULL))
            return true;
    }
    return false;
}

bool descendants_listen(const GArray *ids)
{
    /* The inode of each line whose state, or for a Unix socket whose flag, says so. */
    static const char network[] = "^ *\\d+: \\S+ \\S+ 0A(?: +\\S+){5} +(\\d+)";
    static const char *const tables[][2] = {
        {"net/tcp", network}, {"net/tcp6", network}, {"net/unix", "^\\S+ \\S+ \\S+ 00010000 \\S+ \\S+ +(\\d+)"}};
    g_autoptr(GPtrArray) listeners = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *table = read_entry(getpid(), tables[i][0], NULL);
        add_matches(listeners, table, tables[i][1], "socket:[", "]");
    }
    for (guint i = 0; i < ids->len; i++)
        if (holds_one_of(g_array_index(ids, pid_t, i), listeners))
            return true;
    return false;
}

/* The sum of the numbers that the patterns find in an entry of each process. */
static int64_t add_up(const GArray *ids, const char *entry, const char *const *patterns)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *text = read_entry(g_array_index(ids, pid_t, i), entry, NULL);
        for (const char *const *pattern = patterns; *pattern; pattern++)
            add_matches(numbers, text, *pattern, "", "");
    }
    int64_t sum = 0;
    for (guint i = 0; i < numbers->len; i++)
        sum += g_ascii_strtoll(numbers->pdata[i], NULL, 10);
    return sum;
}

int64_t descendants_cpu_time(const GArray *ids)
{
    static const char *const of_children[] = {"^.*\\)(?: \\S+){13} (\\d+)", "^.*\\)(?: \\S+){14} (\\d+)", NULL};
    int64_t sum = add_up(ids, "stat", of_children) * (NANOSECONDS / sysconf(_SC_CLK_TCK));
    for (guint i = 0; i < ids->len; i++) {
        clockid_t clock;
        struct timespec time;
        if (clock_getcpuclockid(g_array_index(ids, pid_t, i), &clock) == 0 && clock_gettime(clock, &time) == 0)
            sum += time.tv_sec * NANOSECONDS + time.tv_nsec;
    }
    return sum;
}

int64_t descendants_peak_memory(const GArray *ids)
{
    return 1024 * add_up(ids, "status", (const char *const[]){"^VmHWM:\\s*(\\d+)", NULL});
}

/* The arguments of other programs are their data, such as a database's settings. */
static bool is_interpreter(const char *program)
{
    return g_regex_match_simple("/(python|pypy|node|nodejs|deno|bun|ruby|perl|php|lua|luajit|java|dotnet)[0-9.]*$",
                                program, G_REGEX_RAW, 0);
}

static void add_scripts(GPtrArray *code, pid_t id)
{
    gsize size = 0;
    g_autofree char *arguments = read_entry(id, "cmdline", &size), *folder = read_link(id, "cwd");
    for (const char *word = arguments + strlen(arguments) + 1; folder && word < arguments + size;
         word += strlen(word) + 1) {
        /* A module, a class or an application is named without its ending, as in "app.main:run". */
        g_autofree char *stem = g_strndup(word, strcspn(word, ".:"));
        g_autofree char *module = g_strconcat(stem, ".py", NULL), *package = g_strconcat(stem, "/__init__.py", NULL);
        g_autofree char *class = g_strconcat(stem, ".class", NULL);
        const char *const names[] = {word, module, package, class};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *path = g_canonicalize_filename(names[i], folder);
            g_autofree char *seen = g_strdup_printf("/proc/%d/root%s", id, path);
            if (g_file_test(seen, G_FILE_TEST_IS_REGULAR))
                g_ptr_array_add(code, g_steal_pointer(&path));
        }
    }
}

GPtrArray *process_code(pid_t id)
{
    GPtrArray *code = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *maps = read_entry(id, "maps", NULL), *program = read_link(id, "exe");
    add_matches(code, maps, "^\\S+ ..x. [^/\\n]*(/.*)$", "", "");
    if (program && is_interpreter(program))
        add_scripts(code, id);
    return code;
}
