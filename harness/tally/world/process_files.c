#include "harness/tally/world/process_files.h"

#include "harness/tally/run/identity.h"
#include "harness/tally/run/model.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/stack.h"

#include "pub_tool_aspacehl.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

enum { RESIDENT_PAGES = RESIDENT_KILOBYTES / 4 };

static void write_mapping(XArray *text, const NSegment *segment)
{
    const HChar *path = segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    ULong number = 0;
    if (path) {
        struct stat status;
        number = inodes_number(inodes_find((struct file_name){AT_FDCWD, path, True}, &status));
    }
    if (path)
        path = view_shown_path(path);
    /* Where Valgrind is installed is none of the program's business. */
    if (path && starts_with(path_last_name(path), "vgpreload_"))
        path = path_last_name(path);
    if (segment->start <= (Addr)stack_vectors.arguments && (Addr)stack_vectors.arguments <= segment->end)
        path = "[stack]";
    VG_(xaprintf)
    (text, "%08lx-%08lx %c%c%cp %08llx %s %llu %s\n", segment->start, segment->end + 1, segment->hasR ? 'r' : '-',
     segment->hasW ? 'w' : '-', segment->hasX ? 'x' : '-', number ? (ULong)segment->offset : 0,
     number ? "08:01" : "00:00", number, path ? path : "");
}

void process_files_write_maps(XArray *text)
{
    /* One page of the tool counts as the program's: the code for returning from signal handlers. */
    const NSegment *tool = VG_(am_find_nsegment)((Addr)process_files_write_maps);
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);
    for (Int i = 0; i < count; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);
        if (segment->kind != SkFileC || segment->dev != tool->dev || segment->ino != tool->ino)
            write_mapping(text, segment);
    }
    VG_(free)(starts);
}

static void write_short_name(XArray *text)
{
    HChar name[16];
    VG_(snprintf)
    (name, sizeof name, "%s", stack_vectors.arguments[0] ? path_last_name(stack_vectors.arguments[0]) : "");
    VG_(xaprintf)(text, "%s", name);
}

void process_files_write_name(XArray *text)
{
    write_short_name(text);
    VG_(xaprintf)(text, "\n");
}

static UInt count_threads(void)
{
    ThreadId thread;
    Addr lowest, highest;
    UInt count = 0;
    for (VG_(thread_stack_reset_iter)(&thread); VG_(thread_stack_next)(&thread, &lowest, &highest);)
        count++;
    return count;
}

static Int parent_id(void)
{
    Int id = identity_from_real(kernel(__NR_getppid));
    return identity_is_pinned(id) ? id : identity_of(&run->tasks[OUTER_PARENT]);
}

void process_files_write_stat(XArray *text)
{
    Int group = identity_of(&run->tasks[OUTER_GROUP]);
    VG_(xaprintf)(text, "%d (", identity_of(process));
    write_short_name(text);
    VG_(xaprintf)
    (text, ") R %d %d %d 0 -1 0 0 0 0 0 %lld 0 %lld 0 20 0 %u 0 %lld %d %d 0 0 0 %lu", parent_id(), group, group,
     clock_read(CPU_CLOCKS, USER_TICK) / USER_TICK, process->children_cpu_time / USER_TICK, count_threads(),
     CLOCK_UPTIME / USER_TICK, RESIDENT_KILOBYTES * 1024, RESIDENT_PAGES, (Addr)(stack_vectors.arguments - 1));
    for (UInt field = 29; field <= 52; field++)
        VG_(xaprintf)(text, " 0");
    VG_(xaprintf)(text, "\n");
}

void process_files_write_memory(XArray *text)
{
    VG_(xaprintf)(text, "%d %d 0 0 0 %d 0\n", RESIDENT_PAGES, RESIDENT_PAGES, RESIDENT_PAGES);
}

void process_files_write_status(XArray *text)
{
    static const HChar *const owners[] = {"Uid", "Gid"}, *const sizes[] = {"VmPeak", "VmSize", "VmHWM", "VmRSS",
                                                                           "VmData"};
    VG_(xaprintf)(text, "Name:\t");
    process_files_write_name(text);
    VG_(xaprintf)
    (text, "State:\tR (running)\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n", identity_of(process),
     identity_of(process), parent_id());
    for (UInt i = 0; i < LENGTH(owners); i++)
        VG_(xaprintf)(text, "%s:\t%d\t%d\t%d\t%d\n", owners[i], USER_ID, USER_ID, USER_ID, USER_ID);
    for (UInt i = 0; i < LENGTH(sizes); i++)
        VG_(xaprintf)(text, "%s:\t%8d kB\n", sizes[i], RESIDENT_KILOBYTES);
    VG_(xaprintf)
    (text, "Threads:\t%u\nCpus_allowed:\t%llx\nCpus_allowed_list:\t0-%lld\nMems_allowed:\t1\nMems_allowed_list:\t0\n",
     count_threads(), model_cpu_mask(), pin_options.cpus - 1);
}

static void write_strings(XArray *text, HChar *const *strings, UWord count)
{
    for (UWord i = 0; i < count; i++) {
        const HChar *string = program_string((Addr)strings[i]);
        if (string)
            VG_(addBytesToXA)(text, string, VG_(strlen)(string) + 1);
    }
}

void process_files_write_arguments(XArray *text)
{
    write_strings(text, stack_vectors.arguments, stack_vectors.environment - stack_vectors.arguments);
}

void process_files_write_environment(XArray *text)
{
    write_strings(text, stack_vectors.environment, (HChar **)stack_vectors.auxiliary - stack_vectors.environment);
}

void process_files_write_auxiliary_vector(XArray *text)
{
    VG_(addBytesToXA)(text, stack_vectors.auxiliary, stack_vectors.auxiliary_size);
}
