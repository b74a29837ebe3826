#include "harness/native/sampler.h"

#include "harness/native/recording.h"
#include "harness/native/registers.h"
#include "harness/process/unwind/address_space.h"
#include "harness/process/unwind/source_map.h"

#include <libunwind.h>
#include <math.h>
#include <sys/stat.h>

#define CLOCK_PERIOD_NS 250000
#define CYCLES_PERIOD 750000
#define STACK_BYTES (32 << 10)
#define DEPTH_LIMIT 512
/* Names are looked up late, since loading symbols in mid-run would let the rings overflow. */
#define PENDING_FRAMES_LIMIT (1 << 20)
/* A run this long without one sample shows that the cycle counter does not work. */
#define SURELY_SAMPLED_SECONDS 0.02

static const char *const column_names[SAMPLED_COLUMNS] = {"samples", "ns", "inclusive_samples", "inclusive_ns"};

struct sampler {
    struct sampling sampling; /* first, so that a pointer to one is a pointer to the other */
    GHashTable *objects;      /* path and version to struct object */
    GHashTable *source_maps;  /* by struct object */
    struct object *kernel;
    bool uses_clock;
};

struct process {
    struct address_space *space;
    unsigned threads;
};

struct run {
    struct sampler *sampler;
    struct launcher *launcher;
    GHashTable *processes;
    GArray *frames; /* struct frame: the stacks that are not yet in the profile, end to end */
    GArray *depths; /* guint: the length of each */
    struct profile *profile;
    uint64_t lost, cut;
};

static struct profile *new_sampled_profile(void)
{
    struct profile *profile = profile_new();
    for (int i = 0; i < SAMPLED_COLUMNS; i++)
        profile_add_event(profile, column_names[i]);
    return profile;
}

struct sampling *sampling_new(void)
{
    struct sampler *sampler = g_new0(struct sampler, 1);
    sampler->sampling.profile = new_sampled_profile();
    sampler->objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)object_free);
    sampler->source_maps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_map_free);
    g_autoptr(profile) header = profile_new();
    profile_add_event(header, SAMPLED_STACK_EVENT);
    sampler->sampling.contexts = contexts_new(header);
    sampler->kernel = object_open(SAMPLED_KERNEL);
    return &sampler->sampling;
}

void sampling_free(struct sampling *sampling)
{
    struct sampler *sampler = (struct sampler *)sampling;
    if (!sampler)
        return;
    profile_free(sampling->profile);
    contexts_free(sampling->contexts);
    g_hash_table_unref(sampler->source_maps);
    g_hash_table_unref(sampler->objects);
    object_free(sampler->kernel);
    g_free(sampler);
}

static struct profile_function *name_frame(struct run *run, const struct frame *frame)
{
    struct object *object = frame->object;
    const char *name = object == run->sampler->kernel ? SAMPLED_KERNEL
                       : object                       ? object_function(object, frame->address)
                                                      : NULL;
    return profile_function(run->profile, profile_intern(run->profile, object ? object->path : PROFILE_UNKNOWN),
                            profile_intern(run->profile, PROFILE_UNKNOWN),
                            profile_intern(run->profile, name ? name : PROFILE_UNKNOWN));
}

/* @seen keeps a recursive function or call from counting twice. */
static void add_stack(struct run *run, const struct frame *frames, guint depth, GHashTable *seen)
{
    struct profile_function *callee = NULL;
    for (guint i = 0; i < depth; i++) {
        struct profile_function *function = name_frame(run, &frames[i]);
        function->self[SAMPLED_COUNT] += i == 0;
        function->self[SAMPLED_INCLUSIVE_COUNT] += g_hash_table_add(seen, function);
        struct profile_call *call = callee ? profile_call(run->profile, function, callee) : NULL;
        if (call)
            call->inclusive[SAMPLED_COUNT] += g_hash_table_add(seen, call);
        callee = function;
    }
    run->profile->totals[SAMPLED_COUNT]++;
    g_hash_table_remove_all(seen);
}

static void find_sites(struct sampler *sampler, const struct frame *frame, GArray *sites)
{
    struct object *object = frame->object;
    if (!object || object == sampler->kernel) {
        struct site site = {.function = object ? SAMPLED_KERNEL : NULL, .kind = object ? SITE_KERNEL : SITE_NATIVE};
        g_array_append_val(sites, site);
        return;
    }
    if (!g_hash_table_contains(sampler->source_maps, object))
        g_hash_table_insert(sampler->source_maps, object, source_map_open(object->path));
    guint first = sites->len;
    source_map_find(g_hash_table_lookup(sampler->source_maps, object), frame->address, sites);
    for (guint i = first; i < sites->len; i++)
        g_array_index(sites, struct site, i).object = object->path;
}

static void add_context(struct sampler *sampler, const struct frame *frames, guint depth)
{
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct site));
    while (depth-- > 0)
        find_sites(sampler, &frames[depth], sites);
    struct contexts *contexts = sampler->sampling.contexts;
    struct call_context *context = NULL;
    items_foreach (const struct site, site, sites)
        context = contexts_enter(contexts, context, contexts_site(contexts, site));
    if (context)
        context->self[0]++;
}

static void add_pending_stacks(struct run *run)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0, first = 0; i < run->depths->len; i++) {
        guint depth = g_array_index(run->depths, guint, i);
        add_stack(run, &g_array_index(run->frames, struct frame, first), depth, seen);
        if (run->sampler->sampling.keeps_stacks)
            add_context(run->sampler, &g_array_index(run->frames, struct frame, first), depth);
        first += depth;
    }
    g_array_set_size(run->frames, 0);
    g_array_set_size(run->depths, 0);
}

static bool read_register(const void *source, int number, uint64_t *value)
{
    int position = register_position(number);
    if (position >= 0)
        *value = ((const struct perf_record *)source)->sample.registers[position];
    return position >= 0;
}

static bool read_word(const void *source, uint64_t address, uint64_t *value)
{
    const struct perf_record *record = source;
    uint64_t depth = address - record->sample.registers[register_position(UNW_REG_SP)];
    if (depth >= record->sample.stack_size || record->sample.stack_size - depth < sizeof *value)
        return false;
    memcpy(value, record->sample.stack + depth, sizeof *value);
    return true;
}

static void take_sample(struct run *run, struct process *process, const struct perf_record *record)
{
    guint first = run->frames->len;
    if (record->sample.in_kernel || !record->sample.registers)
        g_array_append_vals(run->frames, &(struct frame){.object = run->sampler->kernel}, 1);
    if (record->sample.registers)
        run->cut += !address_space_unwind(process->space, &(struct stack){read_register, read_word, record},
                                          record->sample.is_64_bit ? DEPTH_LIMIT : 1, run->frames);
    guint depth = run->frames->len - first;
    g_array_append_val(run->depths, depth);
    if (run->frames->len > PENDING_FRAMES_LIMIT)
        add_pending_stacks(run);
}

/* A benchmark may build a program anew and then run it. */
static struct object *find_object(struct run *run, const char *mapped_path)
{
    g_autofree char *path = launcher_real_path(run->launcher, mapped_path);
    struct stat file = {0};
    stat(path, &file);
    g_autofree char *key = g_strdup_printf("%ju %jd.%ld %s", (uintmax_t)file.st_ino, (intmax_t)file.st_mtim.tv_sec,
                                           file.st_mtim.tv_nsec, path);
    struct object *object = g_hash_table_lookup(run->sampler->objects, key);
    if (!object) {
        object = object_open(path);
        g_hash_table_insert(run->sampler->objects, g_steal_pointer(&key), object);
    }
    return object;
}

static void process_free(void *data)
{
    address_space_free(((struct process *)data)->space);
    g_free(data);
}

static struct process *start_process(struct run *run, uint32_t id, const struct process *parent)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){address_space_new(parent ? parent->space : NULL), .threads = 1};
    g_hash_table_insert(run->processes, GUINT_TO_POINTER(id), process);
    return process;
}

static struct process *find_process(struct run *run, uint32_t id)
{
    struct process *process = g_hash_table_lookup(run->processes, GUINT_TO_POINTER(id));
    return process ? process : start_process(run, id, NULL);
}

static void handle(const struct perf_record *record, size_t event G_GNUC_UNUSED, void *data)
{
    struct run *run = data;
    switch (record->kind) {
    case RECORD_SAMPLE:
        take_sample(run, find_process(run, record->process), record);
        break;
    case RECORD_MAPPING:
        address_space_map(find_process(run, record->process)->space, find_object(run, record->mapping.path),
                          record->mapping.start, record->mapping.length, record->mapping.offset);
        break;
    case RECORD_FORK:
        if (record->parent == record->process)
            find_process(run, record->process)->threads++;
        else
            start_process(run, record->process, find_process(run, record->parent));
        break;
    case RECORD_EXEC:
        start_process(run, record->process, NULL);
        break;
    case RECORD_EXIT:
        /* After a loss, the number of threads may be wrong. */
        if (--find_process(run, record->process)->threads == 0 && !run->lost)
            g_hash_table_remove(run->processes, GUINT_TO_POINTER(record->process));
        break;
    case RECORD_LOST:
        run->lost += record->lost;
        break;
    case RECORD_OTHER:
        break;
    }
}

/* The period changes from run to run, so that samples do not fall on the same spots of a program that repeats. */
static struct perf_event_attr choose_event(bool uses_clock)
{
    return (struct perf_event_attr){
        .type = uses_clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
        .config = uses_clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_HW_CPU_CYCLES,
        .sample_period = (uses_clock ? CLOCK_PERIOD_NS : CYCLES_PERIOD) * g_random_double_range(0.8, 1.2),
        .sample_type = PERF_SAMPLE_STACK_USER,
        .sample_regs_user = registers_for_unwinding,
        .sample_stack_user = STACK_BYTES,
        .mmap = true,
        .comm = true,
        .task = true,
    };
}

/* The time that the samples share. The kernel splits user from system time only roughly, so a clock is better. */
static double sampled_ns(const struct run *run, const struct perf_event_attr *event, const struct outcome *outcome)
{
    if (!event->exclude_kernel)
        return (outcome->user_seconds + outcome->system_seconds) * 1e9;
    if (event->type == PERF_TYPE_SOFTWARE)
        return (double)event->sample_period * (run->profile->totals[SAMPLED_COUNT] + run->lost);
    return outcome->user_seconds * 1e9;
}

static void set_times(struct profile *profile, double total_ns)
{
    double each = total_ns / MAX(profile->totals[SAMPLED_COUNT], 1);
    array_foreach (struct profile_function *profile_function, profile->functions) {
        int64_t *costs = profile_function->self;
        costs[SAMPLED_NS] = llround(costs[SAMPLED_COUNT] * each);
        costs[SAMPLED_INCLUSIVE_NS] = llround(costs[SAMPLED_INCLUSIVE_COUNT] * each);
        profile->totals[SAMPLED_NS] += costs[SAMPLED_NS];
    }
    array_foreach (struct profile_call *profile_call, profile->calls) {
        int64_t *costs = profile_call->inclusive;
        costs[SAMPLED_NS] = llround(costs[SAMPLED_COUNT] * each);
    }
    profile->totals[SAMPLED_INCLUSIVE_COUNT] = profile->totals[SAMPLED_COUNT];
    profile->totals[SAMPLED_INCLUSIVE_NS] = profile->totals[SAMPLED_NS];
}

static bool add_run(struct run *run, const struct perf_event_attr *event, const struct outcome *outcome, GError **error)
{
    struct sampling *sampling = &run->sampler->sampling;
    set_times(run->profile, sampled_ns(run, event, outcome));
    sampling->event = run->sampler->uses_clock ? "cpu-clock" : "cycles";
    sampling->user_only = event->exclude_kernel;
    sampling->runs++;
    sampling->lost += run->lost;
    sampling->cut += run->cut;
    return profile_add(sampling->profile, run->profile, error);
}

/* Sets @useless, and adds nothing, if the cycle counter turns out not to sample here. */
static bool sample_once(struct sampler *sampler, struct launcher *launcher, const struct launch *launch,
                        struct outcome *outcome, bool *useless, GError **error)
{
    g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    g_autoptr(GArray) depths = g_array_new(false, false, sizeof(guint));
    g_autoptr(profile) part = new_sampled_profile();
    struct run run = {sampler, launcher, processes, frames, depths, .profile = part};
    struct recording recording = {{choose_event(sampler->uses_clock)}, 1, handle, .data = &run};

    bool ran = recording_run(&recording, launcher, launch, outcome, error);
    add_pending_stacks(&run);
    bool silent = ran && !part->totals[SAMPLED_COUNT] && outcome->user_seconds > SURELY_SAMPLED_SECONDS;
    *useless = !sampler->uses_clock && (recording.refusal || silent);
    return ran && (*useless || add_run(&run, &recording.events[0], outcome, error));
}

bool sampling_run(struct sampling *sampling, struct launcher *launcher, const struct launch *launch,
                  struct outcome *outcome, GError **error)
{
    struct sampler *sampler = (struct sampler *)sampling;
    bool useless;
    bool ran = sample_once(sampler, launcher, launch, outcome, &useless, error);
    if (!useless)
        return ran;
    g_clear_error(error);
    sampler->uses_clock = true;
    return sample_once(sampler, launcher, launch, outcome, &useless, error);
}
