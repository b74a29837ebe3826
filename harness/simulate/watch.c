#include "harness/simulate/watch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USE_TALLY "; the engine tally counts that right"

#define FEWEST_CLOCK_READS 16
#define CLOCKLESS_SHARE 0.9 /* a clock that is read only around one stretch of work does not steer it */

struct process {
    bool forked;
    unsigned images;
    unsigned slices_before_exec;
};

struct watch {
    FILE *log;
    int writer; /* keeps the pipe from ending between two processes */
    GThread *thread;
    GHashTable *processes; /* pid to struct process */
    const char *trouble;
    char *stop_cause;
    sigset_t fatal_signals;
    bool drew_lots;
    bool had_company;
    bool wrote_files, wrote_bytecode;
    unsigned clock_reads;
    unsigned slices, slices_since_clock, most_slices_without_clock;
};

/* The first that matches wins. */
static const struct {
    const char *symptom;
    const char *advice;
} troubles[] = {
    {"unhandled instruction", "Valgrind lacks an instruction that this program uses, such as AVX-512 or SVE; "
                              "build without -march=native, for example with -march=x86-64-v3"},
    {"debuginfo reader", "this Valgrind cannot read the program's debug information (DWARF 5); "
                         "build with -gdwarf-4, upgrade Valgrind, or use the engine tally"},
    {"tally cannot count a 32-bit", "tally cannot count a 32-bit program; use --engine cachegrind"},
    {"Can't execute setuid", "Valgrind cannot run a setuid or setgid program"},
    {"Valgrind's memory management: out of memory", "Valgrind ran out of memory"},
    {"the 'impossible' happened", "Valgrind crashed; try another engine or a newer Valgrind"},
    {"): Assertion '", "Valgrind crashed; try another engine or a newer Valgrind"},
};

static struct process *process_of(struct watch *watch, long pid)
{
    struct process *process = g_hash_table_lookup(watch->processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(struct process, 1);
        process->forked = g_hash_table_size(watch->processes) > 0;
        g_hash_table_insert(watch->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

/* The process whose number ends just before @marker. Processes write in pieces, so that can be anywhere in a line. */
static struct process *process_before(struct watch *watch, const char *line, const char *marker)
{
    const char *end = strstr(line, marker), *start = end;
    while (start && start > line && g_ascii_isdigit(start[-1]))
        start--;
    return start != end ? process_of(watch, strtol(start, NULL, 10)) : NULL;
}

static void read_system_call(struct watch *watch, const char *line, const char *call)
{
    static const char *const company[] = {"clone", "socket", "poll", "ppoll", "select", "pselect", "epoll"};
    for (size_t i = 0; i < G_N_ELEMENTS(company); i++)
        watch->had_company |= g_str_has_prefix(call, company[i]);

    const char *flags = g_str_has_prefix(call, "open") ? g_strrstr(call, "), ") : NULL;
    if (flags && (strtol(flags + strlen("), "), NULL, 10) & O_CREAT) && !strstr(call, "(/dev/"))
        *(strstr(call, "__pycache__/") ? &watch->wrote_bytecode : &watch->wrote_files) = true;

    bool reads_seconds = g_str_has_prefix(call, "time (");
    if (reads_seconds || g_str_has_prefix(call, "clock_gettime") || g_str_has_prefix(call, "gettimeofday")) {
        watch->clock_reads++;
        watch->slices_since_clock = 0;
    }
    /* time() is the classic seed. Eight bytes without blocking is what glibc's malloc asks for in every program. */
    watch->drew_lots |= reads_seconds || (g_str_has_prefix(call, "getrandom") && !strstr(call, ", 8, 1 )")) ||
                        strstr(line, "(/dev/urandom)") || strstr(line, "(/dev/random)");
}

static void count_slice(struct watch *watch, struct process *process)
{
    process->slices_before_exec += !process->images;
    watch->slices++;
    watch->slices_since_clock++;
    watch->most_slices_without_clock = MAX(watch->most_slices_without_clock, watch->slices_since_clock);
}

static void read_line(struct watch *watch, const char *line)
{
    static const char new_child[] = " created child ", system_call[] = ") sys_",
                      death[] = "== Process terminating with default action of signal ",
                      stop[] = "tally stopped a sealed run before it reached ";
    struct process *process;
    const char *child, *found;
    /* The rest of this line is the user's own text. */
    if ((process = process_before(watch, line, "== Command: "))) {
        process->images++;
        return;
    }

    if ((found = strstr(line, system_call)))
        read_system_call(watch, line, found + strlen(system_call));
    if ((found = strstr(line, stop)) && !watch->stop_cause)
        watch->stop_cause = g_strchomp(g_strdup(found + strlen(stop)));
    if ((found = strstr(line, death)))
        sigaddset(&watch->fatal_signals, (int)strtol(found + strlen(death), NULL, 10));

    if ((child = strstr(line, new_child)) && strstr(line, ": process "))
        process_of(watch, strtol(child + strlen(new_child), NULL, 10));
    else if (strstr(line, "releasing lock (VG_(scheduler):timeslice)") &&
             (process = process_before(watch, line, "--   SCHED[")))
        count_slice(watch, process);

    for (size_t i = 0; i < G_N_ELEMENTS(troubles) && !watch->trouble; i++)
        if (strstr(line, troubles[i].symptom))
            watch->trouble = troubles[i].advice;
}

static void *read_log(void *data)
{
    struct watch *watch = data;
    g_autofree char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, watch->log) > 0;)
        read_line(watch, line);
    return NULL;
}

struct watch *watch_start(const char *pipe_path, GError **error)
{
    g_autoptr(watch) watch = g_new0(struct watch, 1);
    watch->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    sigemptyset(&watch->fatal_signals);
    watch->writer = mkfifo(pipe_path, 0600) ? -1 : open(pipe_path, O_RDWR | O_CLOEXEC);
    if (watch->writer < 0 || !(watch->log = fopen(pipe_path, "re"))) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot make the pipe %s", pipe_path);
        return NULL;
    }
    watch->thread = g_thread_new("log", read_log, watch);
    return g_steal_pointer(&watch);
}

void watch_stop(struct watch *watch)
{
    if (watch->writer >= 0)
        close(watch->writer);
    watch->writer = -1;
    g_clear_pointer(&watch->thread, g_thread_join);
}

void watch_free(struct watch *watch)
{
    watch_stop(watch);
    g_clear_pointer(&watch->log, fclose);
    g_hash_table_unref(watch->processes);
    g_free(watch->stop_cause);
    g_free(watch);
}

const char *watch_trouble(const struct watch *watch)
{
    return watch->trouble;
}

const char *watch_stop_cause(const struct watch *watch)
{
    return watch->stop_cause;
}

const char *watch_miscount(const struct watch *watch)
{
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, watch->processes); g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct process *process = value;
        if (!process->images)
            return "a process forked without exec, so this engine would count its parent's work twice" USE_TALLY;
        if (process->images > 1)
            return "a process replaced itself with exec, so this engine would lose its earlier work" USE_TALLY;
        /* A child inherits the rest of a time slice, so only a second one shows that it ran 100,000 blocks. */
        if (process->forked && process->slices_before_exec > 1)
            return "a child worked between fork and exec, which this engine would lose" USE_TALLY;
    }
    return NULL;
}

unsigned watch_processes(const struct watch *watch)
{
    return g_hash_table_size(watch->processes);
}

bool watch_died_of(const struct watch *watch, int signal_number)
{
    return sigismember(&watch->fatal_signals, signal_number) > 0;
}

bool watch_drew_lots(const struct watch *watch)
{
    return watch->drew_lots;
}

bool watch_wrote_files(const struct watch *watch)
{
    return watch->wrote_files;
}

bool watch_wrote_bytecode(const struct watch *watch)
{
    return watch->wrote_bytecode;
}

unsigned watch_clock_polls(const struct watch *watch)
{
    /* One slice may end anywhere, so it says nothing about the length of a stretch. */
    bool spread_out = watch->most_slices_without_clock <= CLOCKLESS_SHARE * watch->slices + 1;
    return spread_out && watch->clock_reads >= FEWEST_CLOCK_READS ? watch->clock_reads : 0;
}

bool watch_was_alone(const struct watch *watch)
{
    return !watch->had_company && watch_processes(watch) == 1;
}
