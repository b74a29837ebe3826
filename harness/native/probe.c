#include "harness/native/probe.h"

#include "harness/native/recording.h"
#include "harness/native/registers.h"
#include "harness/native/uprobes.h"
#include "harness/process/unwind/object.h"
#include "parsers/function_name.h"

#include <errno.h>
#include <sys/stat.h>

#define SITE_LIMIT 256

struct probe {
    struct uprobes *uprobes;
    GArray *files; /* struct probed_file */
    unsigned sites;
    enum ending ending; /* how the command ends without probes */
    int code;
    struct probe_totals totals;
};

/* A probe sticks to the file, not to its name. */
struct probed_file {
    char *path;
    struct stat status;
};

struct open_call {
    uint64_t stack_pointer, time;
};

struct run {
    GHashTable *threads; /* id to its struct open_call, innermost last */
    struct probe_totals totals;
    uint64_t received;
};

static void note_mapping(const struct perf_record *record, size_t event G_GNUC_UNUSED, void *paths)
{
    if (record->kind == RECORD_MAPPING && record->mapping.path[0] == '/')
        g_hash_table_add(paths, g_strdup(record->mapping.path));
}

/* The compiler splits these off a function, and they are entered in the course of a call to it. */
static bool is_fragment(const char *symbol)
{
    struct function_traits traits;
    g_free(function_name_normalise(symbol, &traits));
    return traits.piece != PIECE_WHOLE;
}

static bool probe_file(struct probe *probe, const char *path, const char *function, symbol_matcher *matches,
                       GError **error)
{
    g_autoptr(object) file = object_open(path);
    const GArray *symbols = object_symbols(file);
    int64_t previous = -1;
    for (guint i = 0; i < symbols->len; i++) {
        const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
        if (!g_str_equal(symbol->name, function) &&
            (!matches || !matches(symbol->name, function) || is_fragment(symbol->name)))
            continue;
        if (symbol->is_resolver)
            return fail(error, ERROR_INPUT, "%s in %s only picks a version for this CPU; probe that version by name",
                        function, path);
        int64_t offset = object_offset(file, symbol->address);
        if (offset < 0 || offset == previous)
            continue;
        if (++probe->sites > SITE_LIMIT)
            return fail(error, ERROR_INPUT, "more than %d functions are named %s", SITE_LIMIT, function);
        if (!uprobes_add(probe->uprobes, path, offset, error))
            return false;
        previous = offset;
    }
    if (previous >= 0) {
        struct probed_file probed = {.path = g_strdup(path)};
        stat(path, &probed.status);
        g_array_append_val(probe->files, probed);
    }
    return true;
}

static bool locate(struct probe *probe, const char *function, symbol_matcher *matches, struct launcher *launcher,
                   const struct launch *launch, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct perf_event_attr mappings = {.type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_DUMMY,
                                       .sample_regs_user = registers_stack_pointer,
                                       .mmap = true};
    struct recording recording = {{mappings}, 1, note_mapping, .data = paths};
    g_auto(outcome) outcome = {0};
    if (!recording_run(&recording, launcher, launch, &outcome, error))
        return false;
    probe->ending = outcome.ending;
    probe->code = outcome.code;

    /* One file under two names would count each call twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *mapped; g_hash_table_iter_next(&iterator, &mapped, NULL);) {
        g_autofree char *path = launcher_real_path(launcher, mapped);
        struct stat file;
        if (stat(path, &file) == 0 &&
            g_hash_table_add(seen, g_strdup_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino)) &&
            !probe_file(probe, path, function, matches, error))
            return false;
    }
    return probe->sites ||
           fail(error, ERROR_INPUT, "nothing that the command loads has a function %s; it may be inlined or stripped",
                function);
}

struct probe *probe_new(const char *function, symbol_matcher *matches, struct launcher *launcher,
                        const struct launch *launch, GError **error)
{
    struct probe *self = g_new0(struct probe, 1);
    self->files = g_array_new(false, false, sizeof(struct probed_file));
    self->uprobes = uprobes_new(error);
    if (self->uprobes && locate(self, function, matches, launcher, launch, error))
        return self;
    probe_free(self);
    return NULL;
}

void probe_free(struct probe *probe)
{
    if (!probe)
        return;
    uprobes_free(probe->uprobes);
    for (guint i = 0; i < probe->files->len; i++)
        g_free(g_array_index(probe->files, struct probed_file, i).path);
    g_array_unref(probe->files);
    g_free(probe);
}

static void add_time(struct probe_totals *totals, uint64_t ns)
{
    totals->min_ns = totals->timed ? MIN(totals->min_ns, ns) : ns;
    totals->max_ns = MAX(totals->max_ns, ns);
    totals->sum_ns += ns;
    totals->sum_of_squares += (double)ns * ns;
    totals->timed++;
}

/* The stack pointer pairs a return with its entry. Calls that lie deeper were left by longjmp or an exception. */
static void follow_call(struct run *run, GArray *calls, enum uprobe_kind kind, const struct perf_record *record)
{
    struct open_call call = {record->sample.registers[0], record->time};
    if (kind == UPROBE_RETURN)
        call.stack_pointer -= record->sample.is_64_bit ? return_address_size : return_address_size / 2;
    while (calls->len) {
        struct open_call innermost = g_array_index(calls, struct open_call, calls->len - 1);
        if (innermost.stack_pointer > call.stack_pointer)
            break;
        if (kind == UPROBE_RETURN && innermost.stack_pointer == call.stack_pointer)
            add_time(&run->totals, call.time - innermost.time);
        g_array_set_size(calls, calls->len - 1);
    }
    if (kind == UPROBE_ENTRY)
        g_array_append_val(calls, call);
}

static void handle(const struct perf_record *record, size_t event, void *data)
{
    struct run *run = data;
    void *thread = GUINT_TO_POINTER(record->thread);
    if (record->kind == RECORD_LOST)
        g_hash_table_remove_all(run->threads); /* the next return might be another call's */
    if (record->kind == RECORD_EXIT)
        g_hash_table_remove(run->threads, thread);
    if (record->kind != RECORD_SAMPLE || !record->sample.registers)
        return;

    run->received++;
    GArray *calls = g_hash_table_lookup(run->threads, thread);
    if (!calls) {
        calls = g_array_new(false, false, sizeof(struct open_call));
        g_hash_table_insert(run->threads, thread, calls);
    }
    follow_call(run, calls, event, record);
}

static bool check_files(const struct probe *probe, GError **error)
{
    for (guint i = 0; i < probe->files->len; i++) {
        const struct probed_file *file = &g_array_index(probe->files, struct probed_file, i);
        struct stat now;
        if (stat(file->path, &now) < 0 || now.st_ino != file->status.st_ino ||
            memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) != 0)
            return fail(error, ERROR_MEASUREMENT, "%s changed while it was probed; build it beforehand", file->path);
    }
    return true;
}

static bool ends_as_usual(const struct probe *probe, const struct outcome *outcome)
{
    return outcome->ending == probe->ending && outcome->code == probe->code;
}

/* Adds to the totals only if the command ends as it does without probes. */
static bool probe_once(struct probe *probe, bool count_only, struct launcher *launcher, const struct launch *launch,
                       struct outcome *outcome, GError **error)
{
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct run run = {threads, .totals = probe->totals};
    struct recording recording = {.event_count = count_only ? 1 : UPROBE_KINDS, .handle = handle, .data = &run};
    for (size_t kind = 0; kind < recording.event_count; kind++) {
        recording.events[kind] = (struct perf_event_attr){
            .type = PERF_TYPE_TRACEPOINT,
            .config = uprobes_id(probe->uprobes, kind),
            .sample_period = 1,
            .sample_regs_user = registers_stack_pointer,
            .task = kind == UPROBE_ENTRY,
        };
    }
    if (!recording_run(&recording, launcher, launch, outcome, error)) {
        if (recording.refusal == EACCES || recording.refusal == EPERM)
            g_prefix_error(error, UPROBES_PRIVILEGE ": ");
        return false;
    }
    if (!ends_as_usual(probe, outcome))
        return true;

    uint64_t occurred = recording.totals[UPROBE_ENTRY] + recording.totals[UPROBE_RETURN];
    run.totals.calls += recording.totals[UPROBE_ENTRY];
    run.totals.lost += occurred - MIN(run.received, occurred);
    run.totals.count_only = count_only;
    run.totals.runs++;
    probe->totals = run.totals;
    return check_files(probe, error);
}

bool probe_run(struct probe *probe, struct launcher *launcher, const struct launch *launch, struct outcome *outcome,
               GError **error)
{
    if (!probe_once(probe, probe->totals.count_only, launcher, launch, outcome, error))
        return false;
    if (probe->totals.count_only || ends_as_usual(probe, outcome) || outcome->ending == ENDED_TIMEOUT)
        return true;
    /* A return probe replaces the return address, which upsets whatever walks the stack. */
    return probe_once(probe, true, launcher, launch, outcome, error);
}

const struct probe_totals *probe_totals(const struct probe *probe)
{
    return &probe->totals;
}
