#include "harness/tally/run/run.h"

#include "harness/tally/run/seal.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"

#include <linux/mman.h>

struct run *run;
struct task *process;

/* Two descriptors at the end of Valgrind's reserved range stay open across exec: the memory, and below it the seal. */
static Int memory_fd;

void run_require(Word result, const HChar *action)
{
    if (result >= 0)
        return;
    VG_(fmsg)("--pin=yes: cannot %s (errno %ld)\n", action, -result);
    VG_(exit)(1);
}

static void move_fd(Word from, Int to)
{
    if (from < 0 || from == to)
        return;
    run_require(kernel(__NR_dup3, from, to, 0), "reserve a descriptor");
    kernel(__NR_close, from);
}

static void map_memory(void)
{
    SizeT size = VG_PGROUNDUP(sizeof *run);
    /* Over a block from Valgrind, so that it puts nothing else there. */
    run = (void *)VG_PGROUNDUP(VG_(malloc)("pin.run", size + VKI_PAGE_SIZE));
    run_require(kernel(__NR_mmap, run, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory_fd),
                "map shared memory");
}

static void remember_directory(HChar canonical[PATH_MAX], const HChar *path)
{
    Word fd = kernel(__NR_openat, AT_FDCWD, path, O_PATH);
    kernel_path_of(fd, canonical);
    kernel(__NR_close, fd);
}

static void create(void)
{
    Word fd = kernel(__NR_memfd_create, "tally", 0);
    run_require(fd, "create shared memory");
    run_require(kernel(__NR_ftruncate, fd, VG_PGROUNDUP(sizeof *run)), "size shared memory");
    move_fd(fd, memory_fd);
    map_memory();
    move_fd(seal_create(), run_seal_fd());

    run->real_start = kernel_clock(CLOCK_REALTIME);
    remember_directory(run->checkout, pin_options.checkout);
    remember_directory(run->home, VG_(getenv)("HOME"));
    remember_directory(run->temporary, VG_(getenv)("TMPDIR"));
    run->tasks[OUTER_PARENT].real_id = kernel(__NR_getppid);
    run->tasks[OUTER_GROUP].real_id = kernel(__NR_getpgid, 0);
    run->tasks[FIRST_TASK].real_id = kernel(__NR_getpid);
    run->task_count = FIRST_TASK + 1;
    run_become(&run->tasks[FIRST_TASK]);
}

static void join(void)
{
    HChar *rest;
    Long fd = VG_(strtoll10)(pin_options.inherited_run, &rest);
    ULong task = *rest == ',' ? VG_(strtoull10)(rest + 1, NULL) : MAX_TASKS;
    run_require(task < MAX_TASKS ? 0 : -EINVAL, "read --pin-run");
    move_fd(fd, memory_fd);
    if (kernel(__NR_fcntl, fd - 1, F_GETFD) >= 0)
        move_fd(fd - 1, run_seal_fd());
    map_memory();
    run_become(&run->tasks[task]);
}

void run_pass_option(const HChar *prefix, const HChar *value)
{
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)) - 1; i >= VG_(args_for_valgrind_noexecpass); i--)
        if (starts_with(names_at(VG_(args_for_valgrind), i), prefix))
            VG_(removeIndexXA)(VG_(args_for_valgrind), i);
    if (!value)
        return;
    HChar *option = VG_(malloc)("pin.option", VG_(strlen)(prefix) + VG_(strlen)(value) + 1);
    VG_(sprintf)(option, "%s%s", prefix, value);
    VG_(addToXA)(VG_(args_for_valgrind), &option);
}

Int run_seal_fd(void)
{
    return memory_fd - 1;
}

Bool run_is_new(void)
{
    return !pin_options.inherited_run;
}

void run_attach(void)
{
    memory_fd = kernel_last_fd();
    if (run_is_new())
        create();
    else
        join();
}

void run_become(struct task *task)
{
    HChar value[32];
    process = task;
    VG_(sprintf)(value, "%d,%ld", memory_fd, task - run->tasks);
    run_pass_option("--pin-run=", value);
}
