#include "harness/process/backtrace.h"

#include "harness/process/debug_file.h"
#include "harness/process/process_table.h"

#include <elfutils/libdwfl.h>
#include <libunwind-ptrace.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define FRAME_LIMIT 32
#define THREAD_LIMIT 16
#define STOP_PATIENCE (G_USEC_PER_SEC / 4) /* a thread that waits inside the kernel may never stop */

/* Opens a mapped file as its process sees it, which may be in another namespace. */
static int find_elf(Dwfl_Module *module, void **thread, const char *name, Dwarf_Addr base, char **file, Elf **elf)
{
    g_autofree char *path =
        name[0] == '/' ? g_strdup_printf("/proc/%d/root%s", *(pid_t *)*thread, name) : g_strdup(name);
    return dwfl_linux_proc_find_elf(module, thread, path, base, file, elf);
}

static const Dwfl_Callbacks callbacks = {.find_elf = find_elf, .find_debuginfo = debug_file_find};

static void append_place(GString *text, Dwfl *modules, pid_t thread, Dwarf_Addr address)
{
    Dwfl_Module *module = dwfl_addrmodule(modules, address);
    if (!module) {
        g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", (guint64)address);
        return;
    }
    void **owner;
    Dwarf_Addr start;
    g_autofree char *object = g_path_get_basename(dwfl_module_info(module, &owner, &start, 0, 0, 0, 0, 0));
    *owner = &thread;
    const char *function = dwfl_module_addrname(module, address);
    Dwfl_Line *line = dwfl_module_getsrc(module, address);
    int number = 0;
    const char *file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    *owner = NULL;

    if (function)
        g_string_append_len(text, function, strcspn(function, "@"));
    else
        g_string_append_printf(text, "+0x%" G_GINT64_MODIFIER "x", (guint64)(address - start));
    g_autofree char *source = file ? g_path_get_basename(file) : NULL;
    if (source)
        g_string_append_printf(text, " at %s:%d", source, number);
    else
        g_string_append_printf(text, " in %s", object);
}

static void append_frames(GString *text, unw_cursor_t *cursor, pid_t thread)
{
    Dwfl *modules = dwfl_begin(&callbacks);
    dwfl_linux_proc_report(modules, thread);
    dwfl_report_end(modules, NULL, NULL);

    int depth = 0;
    do {
        unw_word_t address;
        if (unw_get_reg(cursor, UNW_REG_IP, &address) < 0)
            break;
        /* A return address lies after the call, perhaps in the next line or function. */
        bool exact = depth == 0 || unw_is_signal_frame(cursor) > 0;
        g_string_append_printf(text, "  #%-2d ", depth);
        append_place(text, modules, thread, exact ? address : address - 1);
        g_string_append_c(text, '\n');
    } while (unw_step(cursor) > 0 && ++depth < FRAME_LIMIT);
    if (depth == FRAME_LIMIT)
        g_string_append(text, "  ...\n");
    dwfl_end(modules);
}

void backtrace_append(GString *text, pid_t thread, const char *situation)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", thread);
    g_autofree char *name = NULL;
    g_file_get_contents(path, &name, NULL, NULL);
    g_string_append_printf(text, "%s (%s):\n", name ? g_strchomp(name) : "?", situation);

    unw_addr_space_t space = unw_create_addr_space(&_UPT_accessors, 0);
    void *tracee = _UPT_create(thread);
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, space, tracee) == 0)
        append_frames(text, &cursor, thread);
    _UPT_destroy(tracee);
    unw_destroy_addr_space(space);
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
