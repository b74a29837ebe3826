#include "harness/tally/image.h"

#include "harness/tally/count/costs.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/pages.h"
#include "harness/tally/pin.h"
#include "harness/tally/report.h"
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

static HChar *path;
static Bool is_stream; /* all images append to it, and it cannot be emptied */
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
static UWord create_empty(Int flags)
{
    SysRes opened = VG_(open)(path, VKI_O_WRONLY | VKI_O_CREAT | flags, FILE_MODE);
    if (sr_isError(opened))
        return sr_Err(opened);
    VG_(close)(sr_Res(opened));
    return 0;
}

static void claim_file(Bool replace)
{
    HChar *name = VG_(expand_file_name)("--cachegrind-out-file", options.out_file);
    path = VG_(realloc)("tally.path", path, VG_(strlen)(name) + sizeof ".4294967295");
    VG_(strcpy)(path, name);
    is_stream = names_stream(name);

    UWord error = is_stream ? 0 : create_empty(replace ? VKI_O_TRUNC : VKI_O_EXCL);
    for (UInt suffix = 1; error == VKI_EEXIST; suffix++) {
        VG_(sprintf)(path, "%s.%u", name, suffix);
        error = create_empty(VKI_O_EXCL);
    }
    VG_(free)(name);
    if (error) {
        VG_(fmsg)("tally cannot create %s (errno %lu); see --cachegrind-out-file\n", path, error);
        VG_(exit)(1);
    }
}

static void reset(void)
{
    costs_reset();
    estimate_reset();
    watch_reset();
}

static void start_child(ThreadId thread)
{
    (void)thread;
    pages_forget();
    reset();
    claim_file(False);
}

void image_start(void)
{
    claim_file(!options.after_exec);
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
    VgFile *file = VG_(fopen)(path, VKI_O_WRONLY | VKI_O_CREAT | (is_stream ? VKI_O_APPEND : VKI_O_TRUNC), FILE_MODE);
    if (!file) {
        VG_(fmsg)("tally cannot write %s, so the counts of this process are lost\n", path);
        return;
    }
    report_write(file);
    VG_(fclose)(file);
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
    if (is_stream)
        reset();
    else
        create_empty(VKI_O_TRUNC);
}
