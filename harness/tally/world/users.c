/* The program is one ordinary user, whoever runs it, and cannot become another. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/model.h"

#include <linux/capability.h>

static void pin_returned_user(struct call *call)
{
    call->result = USER_ID;
}

static void pin_three_users(struct call *call)
{
    for (UInt i = 1; i <= 3 && call->result == 0; i++)
        *(UInt *)call->arguments[i] = USER_ID;
}

static void list_groups(struct call *call)
{
    UInt *list = program_writable(call->arguments[2], sizeof *list);
    Bool only_counts = (Int)call->arguments[1] == 0;
    if (list && !only_counts)
        *list = USER_ID;
    call_answer(call, list || only_counts ? 1 : -EFAULT);
}

/* The rule's kind is the number of ids, and data the first of them. */
static Bool names_only_us(const struct call *call)
{
    for (UInt i = 0; i < call->rule->kind; i++) {
        Int id = call->arguments[call->rule->data + i];
        if (id != USER_ID && id != -1)
            return False;
    }
    return True;
}

static void change_user(struct call *call)
{
    call_answer(call, names_only_us(call) ? 0 : -EPERM);
}

/* These calls return the earlier id, whether or not they fail. */
static void keep_file_user(struct call *call)
{
    call_answer(call, USER_ID);
}

static void refuse(struct call *call)
{
    call_answer(call, -EPERM);
}

static void pin_capabilities(struct call *call)
{
    const struct __user_cap_header_struct *header = (void *)call->arguments[1];
    /* The header may hold a pinned id. */
    if (call->result == -ESRCH && program_writable(call->arguments[2], sizeof(struct __user_cap_data_struct)))
        call->result = 0;
    if (call->result == 0 && call->arguments[2])
        VG_(memset)
    ((void *)call->arguments[2], 0,
     sizeof(struct __user_cap_data_struct) * (header->version == _LINUX_CAPABILITY_VERSION_1 ? 1 : 2));
}

const struct rule user_rules[] = {
    {__NR_getuid, .after = pin_returned_user},
    {__NR_geteuid, .after = pin_returned_user},
    {__NR_getgid, .after = pin_returned_user},
    {__NR_getegid, .after = pin_returned_user},
    {__NR_setfsuid, .before = keep_file_user},
    {__NR_setfsgid, .before = keep_file_user},
    {__NR_getresuid, .after = pin_three_users},
    {__NR_getresgid, .after = pin_three_users},
    {__NR_capget, .after = pin_capabilities},
    {__NR_getgroups, .before = list_groups},
    {__NR_setgroups, .before = refuse},
    {__NR_setuid, change_user, .data = 1, .kind = 1},
    {__NR_setgid, change_user, .data = 1, .kind = 1},
    {__NR_setreuid, change_user, .data = 1, .kind = 2},
    {__NR_setregid, change_user, .data = 1, .kind = 2},
    {__NR_setresuid, change_user, .data = 1, .kind = 3},
    {__NR_setresgid, change_user, .data = 1, .kind = 3},
    END_OF_RULES,
};
