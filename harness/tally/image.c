#include "harness/tally/image.h"

#include "harness/tally/count/costs.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/pages.h"
#include "harness/tally/pin.h"
#include "harness/tally/report.h"
#include "harness/tally/reuse/translations.h"
#include "harness/tally/stacks/stacks.h"
#include "harness/tally/watch/watch.h"

#include "pub_tool_vki.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_vkiscnums.h"

enum { FILE_MODE = 0666 };

static Bool write_counts(const HChar *path, Int flags)
{
    VgFile *file = VG_(fopen)(path, flags, FILE_MODE);
    if (!file)
        return False;
    report_write(file);
    VG_(fclose)(file);
    return True;
}

static Bool write_stacks(const HChar *path, Int flags, Bool (*write)(Int descriptor))
{
    Int descriptor = VG_(fd_open)(path, flags, FILE_MODE);
    if (descriptor < 0)
        return False;
    Bool is_whole = write(descriptor);
    VG_(close)(descriptor);
    return is_whole;
}

static Bool write_tree(const HChar *path, Int flags)
{
    return write_stacks(path, flags, stacks_write_tree);
}

static Bool write_callgrind(const HChar *path, Int flags)
{
    return write_stacks(path, flags, stacks_write_callgrind);
}

static struct output {
    const HChar *option;
    const HChar *const *pattern; /* which is NULL if the file is not wanted */
    Bool (*write)(const HChar *path, Int flags);
    HChar *path;
    Bool is_stream; /* all images append to it, and it cannot be emptied */
} outputs[] = {
    {"--cachegrind-out-file", &options.out_file, .write = write_counts},
    {"--stacks-out-file", &options.stacks_file, .write = write_tree},
    {"--callgrind-out-file", &options.callgrind_file, .write = write_callgrind},
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
#define foreach_output(output)                                                                                         \
    for (struct output *output = outputs; output < outputs + sizeof outputs / sizeof *outputs; output++)               \
        if (*output->pattern)
/* NOLINTEND(bugprone-macro-parentheses) */

static Bool filled_for_exec;

static Bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

/* /dev/stdout is a stream even when it leads to a regular file. */
static Bool names_stream(const HChar *name)
{
    struct vg_stat status;
    if (sr_isError(VG_(stat)(name, &status)) || VKI_S_ISDIR(status.mode))
        return False;
    return !VKI_S_ISREG(status.mode) || starts_with(name, "/dev/std") || starts_with(name, "/dev/fd/") ||
           starts_with(name, "/proc/self/fd/");
}

/* Returns 0 or the error number. */
static UWord create_empty(const HChar *path, Int flags)
{
    SysRes opened = VG_(open)(path, VKI_O_WRONLY | VKI_O_CREAT | flags, FILE_MODE);
    if (sr_isError(opened))
        return sr_Err(opened);
    VG_(close)(sr_Res(opened));
    return 0;
}

static void claim_file(struct output *output, Bool replace)
{
    HChar *name = VG_(expand_file_name)(output->option, *output->pattern);
    HChar *path = output->path = VG_(realloc)("tally.path", output->path, VG_(strlen)(name) + sizeof ".4294967295");
    VG_(strcpy)(path, name);
    output->is_stream = names_stream(name);

    UWord error = output->is_stream ? 0 : create_empty(path, replace ? VKI_O_TRUNC : VKI_O_EXCL);
    for (UInt suffix = 1; error == VKI_EEXIST; suffix++) {
        VG_(sprintf)(path, "%s.%u", name, suffix);
        error = create_empty(path, VKI_O_EXCL);
    }
    VG_(free)(name);
    if (error) {
        VG_(fmsg)("tally cannot create %s (errno %lu); see %s\n", path, error, output->option);
        VG_(exit)(1);
    }
}

static void reset(void)
{
    costs_reset();
    estimate_reset();
    watch_reset();
    stacks_reset();
}

static void start_child(ThreadId thread)
{
    (void)thread;
    pages_forget();
    reset();
    foreach_output (output)
        claim_file(output, False);
}

void image_start(void)
{
    foreach_output (output)
        claim_file(output, !options.after_exec);
    options_mark_descendants();
    VG_(atfork)(NULL, NULL, start_child);
}

void image_resume(void)
{
    if (pin_drops_counts(False))
        reset();
}

void image_finish(void)
{
    if (pin_drops_counts(True))
        reset();
    foreach_output (output)
        if (!output->write(output->path, VKI_O_WRONLY | VKI_O_CREAT | (output->is_stream ? VKI_O_APPEND : VKI_O_TRUNC)))
            VG_(fmsg)("tally cannot write %s, so the counts of this process are lost\n", output->path);
    translations_save();
}

/* A search of PATH tries many names that do not exist, and writing the file for each would be slow. */
static Bool exec_may_succeed(UInt number, const UWord *arguments)
{
    struct vg_stat status;
    return number == __NR_execveat ||
           (number == __NR_execve && !sr_isError(VG_(stat)((const HChar *)arguments[0], &status)));
}

void image_before_syscall(UInt number, const UWord *arguments)
{
    if (!exec_may_succeed(number, arguments))
        return;
    image_finish();
    filled_for_exec = True;
}

void image_after_syscall(UInt number)
{
    if (!filled_for_exec || (number != __NR_execve && number != __NR_execveat))
        return;
    filled_for_exec = False;
    if (outputs[0].is_stream)
        reset();
    foreach_output (output)
        if (!output->is_stream)
            create_empty(output->path, VKI_O_TRUNC);
}
