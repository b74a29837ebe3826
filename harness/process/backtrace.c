#include "harness/process/backtrace.h"

#include "harness/process/process_table.h"
#include "harness/process/unwind/address_space.h"
#include "parsers/function_name.h"

#include <errno.h>
#include <libunwind-ptrace.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define FRAME_LIMIT 32
#define THREAD_LIMIT 16
#define STOP_PATIENCE (G_USEC_PER_SEC / 4) /* a thread that waits inside the kernel may never stop */

struct tracee {
    pid_t thread;
    void *registers; /* libunwind's reader of them */
};

static bool read_register(const void *source, int number, uint64_t *value)
{
    unw_word_t word = 0;
    bool found = _UPT_access_reg(NULL, number, &word, false, ((const struct tracee *)source)->registers) == 0;
    *value = word;
    return found;
}

static bool read_word(const void *source, uint64_t address, uint64_t *value)
{
    errno = 0;
    *value = ptrace(PTRACE_PEEKDATA, ((const struct tracee *)source)->thread, (unsigned long)address, 0L);
    return errno == 0;
}

/* Opens the files as the process sees them, which may be in another namespace. */
static struct address_space *read_mappings(pid_t thread, GPtrArray *objects)
{
    g_autofree char *maps_path = g_strdup_printf("/proc/%d/maps", thread);
    g_autofree char *maps = NULL;
    g_file_get_contents(maps_path, &maps, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(maps ? maps : "", "\n", 0);
    struct address_space *space = address_space_new(NULL);
    for (char **line = lines; *line && **line; line++) {
        /* "start-end rwxp offset device inode name" */
        char *rest;
        uint64_t start = g_ascii_strtoull(*line, &rest, 16), end = g_ascii_strtoull(rest + 1, &rest, 16);
        if (rest[strlen(" rw")] != 'x')
            continue;
        uint64_t offset = g_ascii_strtoull(rest + strlen(" rwxp"), &rest, 16);
        const char *name = rest + strcspn(rest, "/[");
        g_autofree char *path =
            *name == '/' ? g_strdup_printf("/proc/%d/root%s", thread, name) : g_strdup(*name ? name : "[generated]");
        struct object *object = object_open(path);
        g_ptr_array_add(objects, object);
        address_space_map(space, object, start, end - start, offset);
    }
    return space;
}

static void append_frame(GString *text, const struct frame *frame)
{
    const char *symbol = frame->object ? object_function(frame->object, frame->address) : NULL;
    g_autofree char *function = symbol ? function_name_normalise(symbol, NULL) : NULL;
    if (function)
        g_string_append(text, function);
    else
        g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", (guint64)frame->address);
    if (!frame->object)
        return;

    int number = 0;
    const char *source =
        dwfl_lineinfo(dwfl_module_getsrc(frame->object->module, frame->address), NULL, &number, NULL, NULL, NULL);
    g_autofree char *file = g_path_get_basename(source ? source : frame->object->path);
    if (source)
        g_string_append_printf(text, " at %s:%d", file, number);
    else
        g_string_append_printf(text, " in %s", file);
}

void backtrace_append(GString *text, pid_t thread, const char *situation)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", thread);
    g_autofree char *name = NULL;
    g_file_get_contents(path, &name, NULL, NULL);
    g_string_append_printf(text, "%s (%s):\n", name ? g_strchomp(name) : "?", situation);

    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)object_free);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    struct address_space *space = read_mappings(thread, objects);
    struct tracee tracee = {thread, _UPT_create(thread)};
    address_space_unwind(space, &(struct stack){read_register, read_word, &tracee}, FRAME_LIMIT + 1, frames);
    _UPT_destroy(tracee.registers);
    address_space_free(space);

    for (guint i = 0; i < MIN(frames->len, FRAME_LIMIT); i++) {
        g_string_append_printf(text, "  #%-2u ", i);
        append_frame(text, &g_array_index(frames, struct frame, i));
        g_string_append_c(text, '\n');
    }
    if (frames->len > FRAME_LIMIT)
        g_string_append(text, "  ...\n");
}

static GArray *list_entries(const char *path)
{
    GArray *entries = g_array_new(false, false, sizeof(struct process_entry));
    DIR *folder = opendir(path);
    if (!folder)
        return entries;
    for (struct process_entry entry; process_table_next(folder, &entry);)
        g_array_append_val(entries, entry);
    closedir(folder);
    return entries;
}

static bool stop(pid_t thread)
{
    if (ptrace(PTRACE_SEIZE, thread, 0, 0) < 0 || ptrace(PTRACE_INTERRUPT, thread, 0, 0) < 0)
        return false;
    for (gint64 deadline = g_get_monotonic_time() + STOP_PATIENCE; g_get_monotonic_time() < deadline; g_usleep(500)) {
        int status;
        pid_t changed = waitpid(thread, &status, WNOHANG | __WALL);
        if (changed)
            return changed > 0 && WIFSTOPPED(status);
    }
    return false;
}

/* Returns how many threads the process has. Appends at most @room of them. */
static guint append_process(GString *text, pid_t process, guint room)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GArray) threads = list_entries(path);
    for (guint i = 0; i < MIN(threads->len, room); i++) {
        pid_t thread = g_array_index(threads, struct process_entry, i).id;
        g_autofree char *situation = thread == process ? g_strdup_printf("process %d", process)
                                                       : g_strdup_printf("process %d, thread %d", process, thread);
        if (stop(thread))
            backtrace_append(text, thread, situation);
    }
    return threads->len;
}

static void *trace_descendants(void *ancestor)
{
    g_autoptr(GArray) table = list_entries("/proc");
    g_autoptr(GArray) family = g_array_new(false, false, sizeof(pid_t));
    g_array_append_vals(family, ancestor, 1);
    GString *text = g_string_new(NULL);
    guint threads = 0;
    for (guint parent = 0; parent < family->len && threads <= THREAD_LIMIT; parent++) {
        for (guint i = 0; i < table->len && threads <= THREAD_LIMIT; i++) {
            struct process_entry *process = &g_array_index(table, struct process_entry, i);
            if (process->parent == g_array_index(family, pid_t, parent)) {
                g_array_append_val(family, process->id);
                threads += append_process(text, process->id, THREAD_LIMIT - threads);
            }
        }
    }
    if (text->len && threads > THREAD_LIMIT)
        g_string_append(text, "(more threads left out)\n");
    return g_string_free(text, text->len == 0);
}

char *backtrace_descendants(pid_t ancestor)
{
    /* When a tracer ends, the kernel releases all its tracees, even those that never stopped. */
    return g_thread_join(g_thread_new("backtrace", trace_descendants, &ancestor));
}
