#include "harness/simulate/valgrind_log.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USE_TALLY "; the engine tally counts that right"

#define DEADLOCK_BYTES 65536
#define FEWEST_CLOCK_READS 16
#define CLOCKLESS_SHARE 0.9 /* a clock that is read only around one stretch of work does not steer it */

struct process {
    bool forked;
    unsigned images;
    unsigned slices_before_exec;
};

struct valgrind_log {
    FILE *stream;
    int writer; /* keeps the pipe from ending between two processes */
    GThread *thread;
    GHashTable *processes; /* pid to struct process */
    const char *trouble;
    char *stop_cause, *limit, *lacking_call;
    GString *deadlock;
    bool overslept, lacked_threads, overflowed;
    guint64 stack_limit;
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
    {"Max number of threads is too low", "the program has more threads at once than Valgrind can hold"},
    {"VG_N_SEGMENTS is too low", "the program has more threads or mappings at once than Valgrind can hold"},
    {"the 'impossible' happened", "Valgrind crashed; try another engine or a newer Valgrind"},
    {"): Assertion '", "Valgrind crashed; try another engine or a newer Valgrind"},
};

static struct process *process_of(struct valgrind_log *log, long pid)
{
    struct process *process = g_hash_table_lookup(log->processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(struct process, 1);
        process->forked = g_hash_table_size(log->processes) > 0;
        g_hash_table_insert(log->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

/* The process whose number ends just before @marker. Processes write in pieces, so that can be anywhere in a line. */
static struct process *process_before(struct valgrind_log *log, const char *line, const char *marker)
{
    const char *end = strstr(line, marker), *start = end;
    while (start && start > line && g_ascii_isdigit(start[-1]))
        start--;
    return start != end ? process_of(log, strtol(start, NULL, 10)) : NULL;
}

static void read_system_call(struct valgrind_log *log, const char *line, const char *call)
{
    static const char *const company[] = {"clone", "socket", "poll", "ppoll", "select", "pselect", "epoll"};
    for (size_t i = 0; i < G_N_ELEMENTS(company); i++)
        log->had_company |= g_str_has_prefix(call, company[i]);

    const char *flags = g_str_has_prefix(call, "open") ? g_strrstr(call, "), ") : NULL;
    if (flags && (strtol(flags + strlen("), "), NULL, 10) & O_CREAT) && !strstr(call, "(/dev/"))
        *(strstr(call, "__pycache__/") ? &log->wrote_bytecode : &log->wrote_files) = true;

    bool reads_seconds = g_str_has_prefix(call, "time (");
    if (reads_seconds || g_str_has_prefix(call, "clock_gettime") || g_str_has_prefix(call, "gettimeofday")) {
        log->clock_reads++;
        log->slices_since_clock = 0;
    }
    /* time() is the classic seed. Eight bytes without blocking is what glibc's malloc asks for in every program. */
    log->drew_lots |= reads_seconds || (g_str_has_prefix(call, "getrandom") && !strstr(call, ", 8, 1 )")) ||
                      strstr(line, "(/dev/urandom)") || strstr(line, "(/dev/random)");
}

static void count_slice(struct valgrind_log *log, struct process *process)
{
    process->slices_before_exec += !process->images;
    log->slices++;
    log->slices_since_clock++;
    log->most_slices_without_clock = MAX(log->most_slices_without_clock, log->slices_since_clock);
}

/* Keeps the rest of the first line that has @marker. */
static void keep_after(const char *line, const char *marker, char **rest)
{
    const char *found = strstr(line, marker);
    if (found && !*rest)
        *rest = g_strchomp(g_strdup(found + strlen(marker)));
}

static void read_limits(struct valgrind_log *log, const char *line)
{
    g_autofree char *stack_limit = NULL;
    keep_after(line, "tally met a limit: ", &log->limit);
    keep_after(line, "tally cannot follow the program: ", &log->lacking_call);
    keep_after(line, "tally saw the stack limit set to ", &stack_limit);
    if (stack_limit)
        log->stack_limit = MAX(log->stack_limit, g_ascii_strtoull(stack_limit, NULL, 10));
    log->overflowed |= strstr(line, "Stack overflow in thread #1:") != NULL;
    log->lacked_threads |= strstr(line, "Max number of threads is too low") != NULL;
    log->overslept |= strstr(line, "tally ended a run that slept") != NULL;
}

static void read_deadlock(struct valgrind_log *log, const char *line)
{
    const char *text = strstr(line, "== ");
    if (log->deadlock && text && log->deadlock->len < DEADLOCK_BYTES)
        g_string_append(log->deadlock, text + strlen("== "));
    else if (!log->deadlock && strstr(line, "tally found a deadlock"))
        log->deadlock = g_string_new("");
}

static void read_line(struct valgrind_log *log, const char *line)
{
    static const char new_child[] = " created child ", system_call[] = ") sys_",
                      death[] = "== Process terminating with default action of signal ";
    struct process *process;
    const char *child, *found;
    /* The rest of this line is the user's own text. */
    if ((process = process_before(log, line, "== Command: "))) {
        process->images++;
        return;
    }

    if ((found = strstr(line, system_call)))
        read_system_call(log, line, found + strlen(system_call));
    keep_after(line, "tally stopped a sealed run before it reached ", &log->stop_cause);
    read_limits(log, line);
    read_deadlock(log, line);
    if ((found = strstr(line, death)))
        sigaddset(&log->fatal_signals, (int)strtol(found + strlen(death), NULL, 10));

    if ((child = strstr(line, new_child)) && strstr(line, ": process "))
        process_of(log, strtol(child + strlen(new_child), NULL, 10));
    else if (strstr(line, "releasing lock (VG_(scheduler):timeslice)") &&
             (process = process_before(log, line, "--   SCHED[")))
        count_slice(log, process);

    for (size_t i = 0; i < G_N_ELEMENTS(troubles) && !log->trouble; i++)
        if (strstr(line, troubles[i].symptom))
            log->trouble = troubles[i].advice;
}

static void *read_log(void *data)
{
    struct valgrind_log *log = data;
    g_autofree char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, log->stream) > 0;)
        read_line(log, line);
    return NULL;
}

struct valgrind_log *valgrind_log_start(const char *pipe_path, GError **error)
{
    g_autoptr(valgrind_log) log = g_new0(struct valgrind_log, 1);
    log->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    sigemptyset(&log->fatal_signals);
    log->writer = mkfifo(pipe_path, 0600) ? -1 : open(pipe_path, O_RDWR | O_CLOEXEC);
    if (log->writer < 0 || !(log->stream = fopen(pipe_path, "re"))) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot make the pipe %s", pipe_path);
        return NULL;
    }
    log->thread = g_thread_new("log", read_log, log);
    return g_steal_pointer(&log);
}

void valgrind_log_stop(struct valgrind_log *log)
{
    if (log->writer >= 0)
        close(log->writer);
    log->writer = -1;
    g_clear_pointer(&log->thread, g_thread_join);
}

void valgrind_log_free(struct valgrind_log *log)
{
    valgrind_log_stop(log);
    g_clear_pointer(&log->stream, fclose);
    g_hash_table_unref(log->processes);
    g_free(log->stop_cause);
    g_free(log->limit);
    g_free(log->lacking_call);
    if (log->deadlock)
        g_string_free(log->deadlock, TRUE);
    g_free(log);
}

const char *valgrind_log_trouble(const struct valgrind_log *log)
{
    return log->trouble ? log->trouble : log->lacking_call;
}

const char *valgrind_log_limit(const struct valgrind_log *log)
{
    return log->limit;
}

const char *valgrind_log_deadlock(const struct valgrind_log *log)
{
    return log->deadlock ? log->deadlock->str : NULL;
}

bool valgrind_log_overslept(const struct valgrind_log *log)
{
    return log->overslept;
}

bool valgrind_log_lacked_threads(const struct valgrind_log *log)
{
    return log->lacked_threads;
}

guint64 valgrind_log_lacked_stack(const struct valgrind_log *log)
{
    return log->overflowed ? log->stack_limit : 0;
}

const char *valgrind_log_stop_cause(const struct valgrind_log *log)
{
    return log->stop_cause;
}

const char *valgrind_log_miscount(const struct valgrind_log *log)
{
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, log->processes); g_hash_table_iter_next(&iterator, NULL, &value);) {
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

unsigned valgrind_log_processes(const struct valgrind_log *log)
{
    return g_hash_table_size(log->processes);
}

bool valgrind_log_died_of(const struct valgrind_log *log, int signal_number)
{
    return sigismember(&log->fatal_signals, signal_number) > 0;
}

bool valgrind_log_drew_lots(const struct valgrind_log *log)
{
    return log->drew_lots;
}

bool valgrind_log_wrote_files(const struct valgrind_log *log)
{
    return log->wrote_files;
}

bool valgrind_log_wrote_bytecode(const struct valgrind_log *log)
{
    return log->wrote_bytecode;
}

unsigned valgrind_log_clock_polls(const struct valgrind_log *log)
{
    /* One slice may end anywhere, so it says nothing about the length of a stretch. */
    bool spread_out = log->most_slices_without_clock <= CLOCKLESS_SHARE * log->slices + 1;
    return spread_out && log->clock_reads >= FEWEST_CLOCK_READS ? log->clock_reads : 0;
}

bool valgrind_log_was_alone(const struct valgrind_log *log)
{
    return !log->had_company && valgrind_log_processes(log) == 1;
}
