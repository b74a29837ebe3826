/* What about this machine bears on native timings. */
#pragma once

#include "parsers/model/fields.h"

/*
 * The fingerprint of samples: "architecture", "cpu", "cores", "memory", "kernel" and, where the kernel tells,
 * "governor", "turbo" and "smt". "class" is a hash of those. "id" tells this machine from others of its class
 * without naming the host.
 */
GTree *machine_describe(void);

/* A file of /proc or /sys without its last newline, or NULL. */
char *machine_setting(const char *path);

/* kernel.perf_event_paranoid; 2, the kernel's default, if it cannot be read. */
int machine_paranoid_level(void);

#define MACHINE_CPUS "/sys/devices/system/cpu"

/* A switch that drivers spell in different ways. */
struct machine_switch {
    const char *path;
    const char *off; /* what the file holds when it is off */
};

/* The file that controls turbo here, or NULL. */
const struct machine_switch *machine_turbo_switch(void);
