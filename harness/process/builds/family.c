#include "harness/process/builds/family.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Ids come round again, but not as soon as this. */
#define TRUSTED_MICROSECONDS (G_USEC_PER_SEC / 2)
#define START_TIME_FIELD 20 /* of /proc/ID/stat, after the name */

struct thread {
    struct member *member;
    guint64 started;
    gint64 checked;
};

static void member_free(void *data)
{
    struct member *member = data;
    g_hash_table_unref(member->reads);
    g_free(member);
}

struct family *family_new(void)
{
    struct family *family = g_new(struct family, 1);
    *family =
        (struct family){g_ptr_array_new_with_free_func(member_free), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return family;
}

void family_free(struct family *family)
{
    g_ptr_array_unref(family->members);
    g_hash_table_unref(family->threads);
    g_free(family);
}

static char *read_about(pid_t thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", thread, name);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static guint64 start_time(pid_t thread)
{
    g_autofree char *text = read_about(thread, "stat");
    const char *field = text ? strrchr(text, ')') : NULL;
    for (int i = 0; field && i < START_TIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field ? g_ascii_strtoull(field, NULL, 10) : 0;
}

static pid_t id_after(const char *status, const char *label)
{
    const char *line = status ? g_strstr_len(status, -1, label) : NULL;
    return line ? (pid_t)g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}

static struct member *meet(struct family *family, pid_t thread)
{
    g_autofree char *status = read_about(thread, "status");
    pid_t process = id_after(status, "\nTgid:"), parent_id = id_after(status, "\nPPid:");
    if (!process || process == getpid())
        return NULL;
    if (process != thread)
        return family_find(family, process);
    struct member *parent = family_find(family, parent_id);
    if (!parent && parent_id != getpid())
        return NULL;
    struct member *member = g_new(struct member, 1);
    *member = (struct member){parent, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false};
    g_ptr_array_add(family->members, member);
    return member;
}

struct member *family_find(struct family *family, pid_t thread)
{
    struct thread *known = g_hash_table_lookup(family->threads, GINT_TO_POINTER(thread));
    gint64 now = g_get_monotonic_time();
    if (known && now - known->checked < TRUSTED_MICROSECONDS)
        return known->member;
    struct thread found = {.started = start_time(thread), .checked = now};
    found.member = known && known->started == found.started ? known->member : meet(family, thread);
    g_hash_table_insert(family->threads, GINT_TO_POINTER(thread), g_memdup2(&found, sizeof found));
    return found.member;
}
