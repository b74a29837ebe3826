/* Spreads simulations over the processors that we may use. */
#pragma once

#include <glib.h>
#include <stdbool.h>

unsigned cpus_available(void);
bool cpu_is_available(int cpu);

/*
 * Calls @work for the items in order, up to @jobs at a time, and waits for them. Each call gets a CPU that is its own
 * as long as there are enough. Starts no more after an interruption.
 */
void parallel_each(GPtrArray *items, unsigned jobs, void (*work)(void *item, int cpu, void *data), void *data);
