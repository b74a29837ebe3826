#include "harness/process/events/events.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                                                \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                        \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

const struct event events[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"L1-dcache-store-misses", CACHE(L1D, WRITE, MISS)},
    {"L1-icache-loads", CACHE(L1I, READ, ACCESS)},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"LLC-loads", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", CACHE(LL, READ, MISS)},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS)},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS)},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS)},
    {"dTLB-stores", CACHE(DTLB, WRITE, ACCESS)},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS)},
    {"iTLB-loads", CACHE(ITLB, READ, ACCESS)},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
};
const size_t event_count = sizeof events / sizeof *events;

const char *const usual_events[] = {
    "cycles", "instructions", "cache-misses", "branch-misses", "task-clock", "page-faults", "context-switches", NULL,
};

static bool decode(const char *code, struct perf_event_attr *attributes)
{
    uint64_t fields[5];
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (*code != (i ? ':' : '@'))
            return false;
        fields[i] = strtoull(code + 1, (char **)&code, 16);
    }
    attributes->type = fields[0];
    attributes->config = fields[1];
    attributes->config1 = fields[2];
    attributes->config2 = fields[3];
    attributes->exclude_kernel = fields[4];
    return !*code;
}

bool event_find(const char *name, struct perf_event_attr *attributes)
{
    if (name[0] == '@')
        return decode(name, attributes);
    for (size_t i = 0; i < event_count; i++) {
        if (!strcmp(events[i].name, name)) {
            attributes->type = events[i].type;
            attributes->config = events[i].config;
            return true;
        }
    }
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (digits == 0 || digits > 16 || name[1 + digits])
        return false;
    attributes->type = PERF_TYPE_RAW;
    attributes->config = strtoull(name + 1, NULL, 16);
    return true;
}

/* The type of a PMU that serves only some cores, which it lists in "cpus". 0 for any other. */
static uint32_t core_pmu_type(const char *name)
{
    char path[sizeof DEVICES + NAME_MAX + sizeof "//type"], text[16] = "";
    snprintf(path, sizeof path, DEVICES "/%s/cpus", name);
    if (access(path, F_OK) < 0)
        return 0;
    snprintf(path, sizeof path, DEVICES "/%s/type", name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? strtoul(text, NULL, 10) : 0;
}

size_t event_split(const struct perf_event_attr *attributes, struct perf_event_attr parts[CORE_KINDS_LIMIT])
{
    bool generic = attributes->type == PERF_TYPE_HARDWARE || attributes->type == PERF_TYPE_HW_CACHE;
    DIR *devices = generic ? opendir(DEVICES) : NULL;
    size_t count = 0;
    if (devices) {
        for (struct dirent *device; count < CORE_KINDS_LIMIT && (device = readdir(devices));) {
            uint64_t type = core_pmu_type(device->d_name);
            if (type) {
                parts[count] = *attributes;
                parts[count++].config |= type << 32;
            }
        }
        closedir(devices);
    }
    if (count > 1)
        return count;
    parts[0] = *attributes;
    return 1;
}

static int open_as_given(struct perf_event_attr *attributes, pid_t process, int cpu)
{
    attributes->size = sizeof *attributes;
    return syscall(SYS_perf_event_open, attributes, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int event_open(struct perf_event_attr *attributes, pid_t process, int cpu)
{
    int event = open_as_given(attributes, process, cpu);
    if (event >= 0 || attributes->exclude_kernel || (errno != EACCES && errno != EPERM))
        return event;
    attributes->exclude_kernel = attributes->exclude_hv = true;
    return open_as_given(attributes, process, cpu);
}

int event_open_anchor(const struct perf_event_attr *like, pid_t process)
{
    struct perf_event_attr attributes = {.type = like->type, .config = like->config, .disabled = true};
    return event_open(&attributes, process, -1);
}
