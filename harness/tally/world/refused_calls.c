#include "harness/tally/world/refused_calls.h"

#include "harness/tally/run/core.h"
#include "harness/tally/run/seal.h"

/* Newer than many kernels' headers, and the same on every processor. */
enum { FIRST_COMMON = 424, FCHMODAT2 = 452 };

// clang-format off
static const HChar *const common_names[] = {
    "pidfd_send_signal", "io_uring_setup", "io_uring_enter", "io_uring_register", "open_tree", "move_mount", "fsopen",
    "fsconfig", "fsmount", "fspick", "pidfd_open", "clone3", "close_range", "openat2", "pidfd_getfd", "faccessat2",
    "process_madvise", "epoll_pwait2", "mount_setattr", "quotactl_fd", "landlock_create_ruleset", "landlock_add_rule",
    "landlock_restrict_self", "memfd_secret", "process_mrelease", "futex_waitv", "set_mempolicy_home_node", "cachestat",
    "fchmodat2", "map_shadow_stack", "futex_wake", "futex_wait", "futex_requeue", "statmount", "listmount",
    "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal", "setxattrat", "getxattrat", "listxattrat",
    "removexattrat", "open_tree_attr", "file_getattr", "file_setattr",
};

/* They neither block nor change anything that Valgrind keeps track of. */
static const UWord harmless[] = {
    __NR_openat2, __NR_pidfd_open, __NR_pidfd_getfd, __NR_faccessat2, __NR_mlock2, __NR_pidfd_send_signal, FCHMODAT2,
};
// clang-format on

static void write_name(UWord number, HChar name[48])
{
    if (number - FIRST_COMMON < LENGTH(common_names))
        VG_(sprintf)(name, "the system call %s", common_names[number - FIRST_COMMON]);
    else
        VG_(sprintf)(name, "system call %lu", number);
}

static Bool is_harmless(UWord number)
{
    for (UInt i = 0; i < LENGTH(harmless); i++)
        if (number == harmless[i])
            return True;
    return False;
}

/* Numbers from the last of a processor's own up to the common ones were never given out. */
static Bool may_exist(UWord number)
{
    return number <= __NR_rseq || number - FIRST_COMMON < LENGTH(common_names);
}

static Word pass_through(struct call *call)
{
    return call_make(call);
}

void refused_calls_check(struct call *call, Bool has_rules)
{
    HChar name[48];
    Bool is_refused = !vgModuleLocal_get_linux_syscall_entry(call->number);
    if (has_rules && !is_refused)
        return;
    if (is_refused && !may_exist(call->number)) {
        call_answer(call, -ENOSYS);
        return;
    }
    write_name(call->number, name);
    if (!has_rules)
        seal_stop(name);
    if (is_refused && is_harmless(call->number))
        call_defer(call, pass_through);
    else if (is_refused)
        VG_(fmsg)("tally cannot follow the program: this Valgrind lacks %s\n", name);
}

static void refuse_as_absent(struct call *call)
{
    call_answer(call, -ENOSYS);
}

static void refuse_if_sealed(struct call *call)
{
    if (seal_is_on())
        refuse_as_absent(call);
}

/* Probes for what many kernels and containers lack, whose fallbacks do the same work. */
const struct rule refused_rules[] = {
    {__NR_clone3, .before = refuse_as_absent},
    {__NR_rseq, .before = refuse_as_absent},
    {__NR_io_uring_setup, .before = refuse_as_absent},
    {__NR_get_mempolicy, .before = refuse_if_sealed},
    {__NR_set_mempolicy, .before = refuse_if_sealed},
    {__NR_mbind, .before = refuse_if_sealed},
    {__NR_pidfd_send_signal, .before = refuse_if_sealed},
    {FCHMODAT2, .before = refuse_if_sealed},
    END_OF_RULES,
};
