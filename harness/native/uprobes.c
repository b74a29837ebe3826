#include "harness/native/uprobes.h"

#include "harness/native/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFINITIONS "uprobe_events"

static const struct {
    char letter;
    const char *name;
} kinds[UPROBE_KINDS] = {[UPROBE_ENTRY] = {'p', "entry"}, [UPROBE_RETURN] = {'r', "return"}};

struct uprobes {
    int tracefs, definitions;
    char *group;
    uint64_t ids[UPROBE_KINDS];
};

/* Where nobody has mounted it, as in containers, a mount that is attached nowhere serves and leaves no trace. */
static int open_tracefs(void)
{
    if (access("/sys/kernel/tracing/" DEFINITIONS, F_OK) == 0)
        return open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);
    int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
    if (context < 0)
        return -1;
    bool created = syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0;
    int root = created ? syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0) : -1;
    close(context);
    return root;
}

static char *read_tracefs(const struct uprobes *uprobes, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", uprobes->tracefs, name);
    return machine_setting(path);
}

static void remove_group(const struct uprobes *uprobes, const char *group)
{
    for (int kind = 0; kind < UPROBE_KINDS; kind++)
        dprintf(uprobes->definitions, "-:%s/%s\n", group, kinds[kind].name);
}

/* A group's name goes on with its owner's process id, which means something only within one namespace. */
static char *group_prefix(void)
{
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    return g_strdup_printf(PACKAGE "_%ju_", (uintmax_t) namespace.st_ino);
}

static void remove_abandoned(const struct uprobes *uprobes, const char *prefix)
{
    g_autofree char *text = read_tracefs(uprobes, DEFINITIONS);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 0);
    for (char **line = lines; *line; line++) {
        char *group = strchr(*line, ':');
        if (!group || !g_str_has_prefix(++group, prefix))
            continue;
        group[strcspn(group, "/")] = '\0';
        if (kill(g_ascii_strtoll(group + strlen(prefix), NULL, 10), 0) < 0 && errno == ESRCH)
            remove_group(uprobes, group);
    }
}

struct uprobes *uprobes_new(GError **error)
{
    int tracefs = open_tracefs();
    /* Truncating the file would remove everyone's probes. */
    int definitions = tracefs < 0 ? -1 : openat(tracefs, DEFINITIONS, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (definitions < 0) {
        fail(error, ERROR_MEASUREMENT, "cannot set a probe: %s; " UPROBES_PRIVILEGE, g_strerror(errno));
        if (tracefs >= 0)
            close(tracefs);
        return NULL;
    }
    g_autofree char *prefix = group_prefix();
    struct uprobes *uprobes = g_new(struct uprobes, 1);
    *uprobes =
        (struct uprobes){tracefs, definitions, .group = g_strdup_printf("%s%d_%x", prefix, getpid(), g_random_int())};
    remove_abandoned(uprobes, prefix);
    return uprobes;
}

void uprobes_free(struct uprobes *uprobes)
{
    if (!uprobes)
        return;
    remove_group(uprobes, uprobes->group);
    close(uprobes->definitions);
    close(uprobes->tracefs);
    g_free(uprobes->group);
    g_free(uprobes);
}

/* The file goes by its descriptor, since a definition cannot quote a path. */
static bool define(struct uprobes *uprobes, int kind, int file, uint64_t offset)
{
    if (dprintf(uprobes->definitions, "%c:%s/%s /proc/self/fd/%d:0x%" PRIx64 "\n", kinds[kind].letter, uprobes->group,
                kinds[kind].name, file, offset) < 0)
        return false;
    g_autofree char *name = g_strdup_printf("events/%s/%s/id", uprobes->group, kinds[kind].name);
    g_autofree char *id = read_tracefs(uprobes, name);
    uprobes->ids[kind] = id ? g_ascii_strtoull(id, NULL, 10) : 0;
    return id;
}

bool uprobes_add(struct uprobes *uprobes, const char *path, uint64_t offset, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool defined =
        file >= 0 && define(uprobes, UPROBE_ENTRY, file, offset) && define(uprobes, UPROBE_RETURN, file, offset);
    if (!defined)
        fail_errno(error, ERROR_MEASUREMENT, "cannot set a probe in %s", path);
    if (file >= 0)
        close(file);
    return defined;
}

uint64_t uprobes_id(const struct uprobes *uprobes, enum uprobe_kind kind)
{
    return uprobes->ids[kind];
}
