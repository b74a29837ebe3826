#include "harness/native/recording.h"

#include "harness/native/samples.h"
#include "harness/process/events/events.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

/* Rings are locked memory, of which a user may have half a MiB for each CPU and a little more. */
#define LARGEST_RING_WITH_STACKS (16 << 20)
#define LARGEST_RING (2 << 20)
#define SMALLEST_RING (128 << 10)
#define ALL_RINGS (256 << 20)
#define WAKEUP_BYTES (SMALLEST_RING * 3 / 4)

/* Events that children inherit need a ring for each CPU. */
struct ring {
    int descriptor;
    size_t event;
    struct perf_event_mmap_page *control; /* the data follows this page */
    uint64_t head;
    bool loaded; /* @next is the record at the tail */
    struct perf_record next;
    size_t next_size;
    void *spare; /* holds a record that wraps around the end */
};

struct recorder {
    struct recording *recording;
    GArray *rings;
    size_t ring_size;
    int anchor, poller;
};

static struct ring *ring_at(const struct recorder *recorder, guint index)
{
    return &g_array_index(recorder->rings, struct ring, index);
}

static void advance(struct ring *ring)
{
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + ring->next_size, __ATOMIC_RELEASE);
    ring->loaded = false;
}

static bool load_next(const struct recorder *recorder, struct ring *ring)
{
    const char *data = (const char *)ring->control + getpagesize();
    while (!ring->loaded && ring->control->data_tail < ring->head) {
        size_t offset = ring->control->data_tail % recorder->ring_size, room = recorder->ring_size - offset;
        const void *bytes = data + offset;
        ring->next_size = MAX(((const struct perf_event_header *)bytes)->size, sizeof(struct perf_event_header));
        if (ring->next_size > room) {
            ring->spare = g_realloc(ring->spare, ring->next_size);
            memcpy(mempcpy(ring->spare, bytes, room), data, ring->next_size - room);
            bytes = ring->spare;
        }
        ring->loaded =
            perf_record_decode(bytes, ring->next_size, &recorder->recording->events[ring->event], &ring->next);
        if (!ring->loaded)
            advance(ring);
    }
    return ring->loaded;
}

/* Whatever led to a record from before this call is in some ring by now. Later records wait for the next call. */
static void collect(void *data)
{
    struct recorder *recorder = data;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t horizon = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;

    g_autoptr(GPtrArray) busy = g_ptr_array_new();
    for (guint i = 0; i < recorder->rings->len; i++) {
        struct ring *ring = ring_at(recorder, i);
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        if (load_next(recorder, ring))
            g_ptr_array_add(busy, ring);
    }
    while (busy->len) {
        struct ring *first = busy->pdata[0];
        for (guint i = 1; i < busy->len; i++)
            if (((struct ring *)busy->pdata[i])->next.time < first->next.time)
                first = busy->pdata[i];
        if (first->next.time > horizon)
            return;
        recorder->recording->handle(&first->next, first->event, recorder->recording->data);
        advance(first);
        if (!load_next(recorder, first))
            g_ptr_array_remove_fast(busy, first);
    }
}

static void finish(void *data)
{
    struct recorder *recorder = data;
    collect(recorder);
    for (guint i = 0; i < recorder->rings->len; i++) {
        uint64_t count;
        if (read(ring_at(recorder, i)->descriptor, &count, sizeof count) == sizeof count)
            recorder->recording->totals[ring_at(recorder, i)->event] += count;
    }
}

/* Of a hybrid CPU's kinds of event, each core takes one. Returns an errno. */
static int open_rings(struct recorder *recorder, size_t index, pid_t parent)
{
    struct perf_event_attr *event = &recorder->recording->events[index], kinds[CORE_KINDS_LIMIT];
    event->disabled = event->inherit = event->enable_on_exec = true;
    event->sample_id_all = event->watermark = event->use_clockid = true;
    event->sample_type |= PERF_RECORD_FIELDS;
    event->wakeup_watermark = WAKEUP_BYTES;
    event->clockid = CLOCK_MONOTONIC;
    size_t kind_count = event_split(event, kinds);

    guint earlier = recorder->rings->len;
    for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; cpu++) {
        struct ring ring = {.descriptor = -1, .event = index};
        for (size_t kind = 0; kind < kind_count && ring.descriptor < 0; kind++) {
            ring.descriptor = event_open(&kinds[kind], parent, cpu);
            event->exclude_kernel = kinds[kind].exclude_kernel;
        }
        if (ring.descriptor >= 0)
            g_array_append_val(recorder->rings, ring);
        else if (errno != ENODEV) /* which means that the CPU is offline */
            return errno;
    }
    return recorder->rings->len > earlier ? 0 : ENODEV;
}

static void close_rings(struct recorder *recorder)
{
    for (guint i = 0; i < recorder->rings->len; i++) {
        struct ring *ring = ring_at(recorder, i);
        if (ring->control)
            munmap(ring->control, getpagesize() + recorder->ring_size);
        close(ring->descriptor);
        g_free(ring->spare);
    }
    g_array_set_size(recorder->rings, 0);
}

static bool map_rings(struct recorder *recorder)
{
    for (guint i = 0; i < recorder->rings->len; i++) {
        struct ring *ring = ring_at(recorder, i);
        size_t size = getpagesize() + recorder->ring_size;
        void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
        if (memory == MAP_FAILED)
            return false;
        ring->control = memory;
        epoll_ctl(recorder->poller, EPOLL_CTL_ADD, ring->descriptor, &(struct epoll_event){.events = EPOLLIN});
    }
    return true;
}

static bool open_events(struct recorder *recorder, pid_t parent, GError **error)
{
    struct recording *recording = recorder->recording;
    for (size_t i = 0; i < recording->event_count && !recording->refusal; i++)
        recording->refusal = open_rings(recorder, i, parent);
    if (!recording->refusal)
        return true;
    g_autofree char *reason = samples_explain_refusal(recording->refusal);
    return fail(error, ERROR_MEASUREMENT, "cannot record the native run: %s", reason);
}

static bool attach(struct observer *observer, pid_t parent, GError **error)
{
    struct recorder *recorder = observer->data;
    recorder->anchor = event_open_anchor(&recorder->recording->events[0], parent);
    observer->descriptor = recorder->poller;
    size_t ring_count = recorder->recording->event_count * get_nprocs_conf();
    size_t largest = recorder->recording->events[0].sample_stack_user ? LARGEST_RING_WITH_STACKS : LARGEST_RING;
    for (size_t size = largest; size >= SMALLEST_RING; size /= 2) {
        if (size * ring_count > ALL_RINGS && size > SMALLEST_RING)
            continue;
        close_rings(recorder);
        recorder->ring_size = size;
        if (!open_events(recorder, parent, error))
            return false;
        if (map_rings(recorder))
            return true;
    }
    return fail(error, ERROR_MEASUREMENT, "cannot lock memory for perf_event's buffers; raise ulimit -l");
}

bool recording_run(struct recording *recording, struct launcher *launcher, const struct launch *launch,
                   struct outcome *outcome, GError **error)
{
    if (!recording->events[0].sample_regs_user)
        return fail(error, ERROR_MEASUREMENT, "native sampling and probes need x86-64 or AArch64");
    g_autoptr(GArray) rings = g_array_new(false, false, sizeof(struct ring));
    struct recorder recorder = {recording, rings, .anchor = -1, .poller = epoll_create1(EPOLL_CLOEXEC)};
    if (recorder.poller < 0)
        return fail_errno(error, ERROR_MEASUREMENT, "cannot wait for perf_event's records");

    struct observer observer = {.attach = attach, .collect = collect, .finish = finish, .data = &recorder};
    struct launch uncounted = *launch;
    uncounted.count_events = false;
    bool ran = launcher_observe(launcher, &uncounted, &observer, outcome, error);
    close_rings(&recorder);
    close(recorder.poller);
    if (recorder.anchor >= 0)
        close(recorder.anchor);
    return ran;
}
