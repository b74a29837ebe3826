#include "harness/native/markers.h"

#include "harness/include/benchgrind.h"
#include "harness/process/builds/watch.h"
#include "harness/process/mounts.h"

#include <time.h>
#include <unistd.h>

#define THREAD_GROUP "\nTgid:"

/* One region in one process. */
struct span {
    guint64 depth;
    uint64_t wall, cpu; /* when it began */
};

struct marked_run {
    struct stage *stage;
    const struct launch *launch;
    GError **error;
    bool succeeded, marked;
    struct benchgrind_table_ *table;
    GHashTable *processes; /* from the id of a thread to that of its process */
    GHashTable *spans;     /* from "PROCESS NAME" to struct span */
    GHashTable *begun;     /* the slots that some process has begun */
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static uint64_t cpu_time_of(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) ? 0 : read_clock(clock);
}

static pid_t process_of(struct marked_run *run, pid_t thread)
{
    if (!g_hash_table_contains(run->processes, GINT_TO_POINTER(thread))) {
        g_autofree char *path = g_strdup_printf("/proc/%d/status", thread), *status = NULL;
        const char *field = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, THREAD_GROUP) : NULL;
        pid_t process = field ? (pid_t)strtol(field + strlen(THREAD_GROUP), NULL, 10) : thread;
        g_hash_table_insert(run->processes, GINT_TO_POINTER(thread), GINT_TO_POINTER(process));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(run->processes, GINT_TO_POINTER(thread)));
}

static struct benchgrind_table_ *map_table(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return NULL;
    struct benchgrind_table_ *table = ftruncate(file, sizeof *table)
                                          ? MAP_FAILED
                                          : mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (table == MAP_FAILED)
        return NULL;
    table->version = 1;
    return table;
}

static void begin(struct marked_run *run, struct benchgrind_slot_ *slot, pid_t process, char *key)
{
    struct span *span = g_hash_table_lookup(run->spans, key);
    if (!span)
        g_hash_table_insert(run->spans, g_strdup(key), span = g_new0(struct span, 1));
    if (span->depth++)
        return;
    g_hash_table_add(run->begun, slot);
    BENCHGRIND_ADD_(slot->open, 1);
    __atomic_fetch_or(&slot->missing, ~0ULL << BENCHGRIND_FIRST_COUNTER_, __ATOMIC_RELAXED);
    span->cpu = cpu_time_of(process);
    span->wall = read_clock(CLOCK_MONOTONIC);
}

static void end(struct marked_run *run, struct benchgrind_slot_ *slot, pid_t process, char *key, uint64_t now)
{
    struct span *span = g_hash_table_lookup(run->spans, key);
    /* A forked child may end what its parent began. */
    if (span ? !span->depth : !g_hash_table_contains(run->begun, slot))
        benchgrind_fault_(run->table, BENCHGRIND_UNBEGUN_, slot->name);
    if (!span || !span->depth || --span->depth)
        return;
    BENCHGRIND_ADD_(slot->values[BENCHGRIND_WALL_], now - span->wall);
    BENCHGRIND_ADD_(slot->values[BENCHGRIND_CPU_], cpu_time_of(process) - span->cpu);
    BENCHGRIND_ADD_(slot->open, -1);
}

static bool see_lookup(const struct access *access, void *data)
{
    struct marked_run *run = data;
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    bool begins = access->path && g_str_has_prefix(access->path, BEGIN_FOLDER);
    if (!begins && !(access->path && g_str_has_prefix(access->path, END_FOLDER)))
        return true;
    run->marked = true;
    if (!run->table)
        run->table = map_table(run->stage->regions);
    const char *name = access->path + strlen(begins ? BEGIN_FOLDER : END_FOLDER);
    struct benchgrind_slot_ *slot = run->table ? benchgrind_find_slot_(run->table, name) : NULL;
    pid_t process = process_of(run, access->thread);
    g_autofree char *key = g_strdup_printf("%d %s", process, name);
    if (slot && begins)
        begin(run, slot, process, key);
    else if (slot)
        end(run, slot, process, key, now);
    return true;
}

/* Only a launcher that this thread starts is watched, and no later run may get it. */
static void run_watched(void *data)
{
    struct marked_run *run = data;
    launcher_renew(run->stage->launcher);
    run->succeeded = stage_run(run->stage, run->launch, run->error);
    launcher_renew(run->stage->launcher);
}

bool markers_run(struct stage *stage, const struct launch *launch, bool *marked, GError **error)
{
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL), begun = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) spans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct marked_run run = {stage, launch, error, .processes = processes, .spans = spans, .begun = begun};
    watch_run(&(struct watcher){see_lookup, .sees_lookups = true, .data = &run, .only_lookups = true}, run_watched,
              &run);
    *marked = run.marked;
    if (run.table)
        munmap(run.table, sizeof *run.table);
    else if (run.marked && run.succeeded)
        return fail(error, ERROR_MEASUREMENT, "cannot record the regions in %s", stage->regions);
    return run.succeeded;
}
