/* Calls that ask about the machine. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/model.h"
#include "harness/tally/schedule/clock.h"

#include <asm/statfs.h>
#include <linux/magic.h>
#include <linux/resource.h>
#include <linux/sysinfo.h>
#include <linux/utsname.h>

static void set_name(HChar *field, const HChar *name)
{
    VG_(strncpy)(field, name, __NEW_UTS_LEN + 1);
}

static void pin_names(struct call *call)
{
    struct new_utsname *names = (void *)call->arguments[1];
    if (call->result < 0)
        return;
    set_name(names->nodename, HOST_NAME);
    set_name(names->release, KERNEL_RELEASE);
    set_name(names->version, "#1");
    set_name(names->domainname, "(none)");
}

static void pin_system_information(struct call *call)
{
    if (call->result < 0)
        return;
    struct sysinfo *information = (void *)call->arguments[1];
    VG_(memset)(information, 0, sizeof *information);
    information->uptime = clock_read(UPTIME_CLOCKS, SECOND) / SECOND;
    information->totalram = information->freeram = MEMORY_KILOBYTES * 1024UL;
    information->procs = information->mem_unit = 1;
}

static void pin_affinity(struct call *call)
{
    UWord *mask = program_writable(call->arguments[3], sizeof *mask);
    /* The kernel refuses a mask too small for the real machine. */
    if ((call->result < 0 && call->result != -EINVAL) || call->arguments[2] < sizeof *mask || !mask)
        return;
    VG_(memset)(mask, 0, call->result > 0 ? call->result : 0);
    *mask = model_cpu_mask();
    call->result = sizeof *mask;
}

static void pin_processor_number(struct call *call)
{
    for (UInt i = 1; i <= 2 && call->result == 0; i++)
        if (call->arguments[i])
            *(UInt *)call->arguments[i] = 0;
}

static void pin_file_system(struct call *call)
{
    struct statfs *system = (void *)call->arguments[2];
    if (call->result < 0)
        return;
    Bool is_kernel = system->f_type == PROC_SUPER_MAGIC || system->f_type == SYSFS_MAGIC;
    const Long plenty = 1 << 24;
    *system = (struct statfs){.f_type = is_kernel ? system->f_type : EXT4_SUPER_MAGIC,
                              .f_bsize = 4096,
                              .f_frsize = 4096,
                              .f_blocks = plenty,
                              .f_bfree = plenty,
                              .f_bavail = plenty,
                              .f_files = plenty,
                              .f_ffree = plenty,
                              .f_namelen = NAME_MAX,
                              .f_flags = 0x20 /* ST_VALID */};
}

/* The kernel derives these from the size of memory, and a caller cannot raise them to a common value. */
static void pin_limit(struct call *call)
{
    UWord resource = ARGUMENT(call, flags);
    if (call->result == 0 && ARGUMENT(call, data) && (resource == RLIMIT_NPROC || resource == RLIMIT_SIGPENDING))
        *(struct rlimit *)ARGUMENT(call, data) = (struct rlimit){4096, 4096};
}

static void answer_with_kind(struct call *call)
{
    call_answer(call, call->rule->kind);
}

const struct rule machine_rules[] = {
    {__NR_uname, .after = pin_names},
    {__NR_sysinfo, .after = pin_system_information},
    {__NR_sched_getaffinity, .after = pin_affinity},
    {__NR_getcpu, .after = pin_processor_number},
    {__NR_statfs, .after = pin_file_system},
    {__NR_fstatfs, .after = pin_file_system},
    {__NR_getrlimit, .after = pin_limit, .flags = 1, .data = 2},
    {__NR_prlimit64, .after = pin_limit, .flags = 2, .data = 4},
    {__NR_sched_setaffinity, .before = answer_with_kind},
    {__NR_sched_getscheduler, .before = answer_with_kind},
    {__NR_sched_setscheduler, .before = answer_with_kind},
    {__NR_setpriority, .before = answer_with_kind},
    {__NR_ioprio_set, .before = answer_with_kind},
    {__NR_getpriority, .before = answer_with_kind, .kind = 20 /* nice 0 */},
    END_OF_RULES,
};
