/*
 * A pair of kernel trace events, for the entries to some functions and the returns from them. They are defined in
 * tracefs because children cannot inherit the uprobes that perf_event_open() makes by itself.
 */
#pragma once

#include "parsers/model/error.h"

#include <stdint.h>

enum uprobe_kind { UPROBE_ENTRY, UPROBE_RETURN, UPROBE_KINDS };

#define UPROBES_PRIVILEGE "probes need root, or CAP_SYS_ADMIN in a container, and a kernel with CONFIG_UPROBE_EVENTS"

/* Fails, saying what is needed, without the privilege. Removes definitions that a killed benchgrind left. */
struct uprobes *uprobes_new(GError **error);

/* Removes the definitions. */
void uprobes_free(struct uprobes *uprobes);

/* Adds the function that starts at @offset in the file @path. */
bool uprobes_add(struct uprobes *uprobes, const char *path, uint64_t offset, GError **error);

/* The config of a PERF_TYPE_TRACEPOINT event, once a function has been added. */
uint64_t uprobes_id(const struct uprobes *uprobes, enum uprobe_kind kind);
