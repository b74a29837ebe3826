#include "harness/tally/run/identity.h"

#include "harness/tally/run/model.h"
#include "harness/tally/run/seal.h"

#include "pub_tool_libcassert.h"

#include <asm/siginfo.h>
#include <asm/signal.h>

enum { FIRST_ID = 4200000 };

struct task *identity_find(Int real_id)
{
    if (real_id == process->real_id)
        return process;
    /* Newest first, since the kernel reuses ids. */
    for (UInt i = run->task_count; i-- > FIRST_TASK;)
        if (run->tasks[i].real_id == real_id)
            return &run->tasks[i];
    return NULL;
}

struct task *identity_add_task(void)
{
    UInt index = __atomic_fetch_add(&run->task_count, 1, __ATOMIC_RELAXED);
    if (index >= MAX_TASKS) {
        VG_(fmsg)("--pin=yes: a run can create at most %d processes and threads\n", MAX_TASKS - FIRST_TASK);
        VG_(exit)(1);
    }
    run->tasks[index].parent = process - run->tasks;
    return &run->tasks[index];
}

Int identity_of(const struct task *task)
{
    return seal_is_on() ? FIRST_ID + (task - run->tasks) : task->real_id;
}

Int identity_of_this_thread(void)
{
    return identity_from_real(kernel(__NR_gettid));
}

Bool identity_is_pinned(Long id)
{
    if (!seal_is_on())
        return id > 0 && identity_find(id);
    return id >= FIRST_ID && id < FIRST_ID + run->task_count;
}

void identity_require_own(Long id)
{
    /* 0 is the caller or its group, which is the run's alone if the run's first process leads it. */
    const struct task *group = &run->tasks[OUTER_GROUP];
    Bool is_outer_group = id == -identity_of(group) || (id == 0 && kernel(__NR_getpgid, 0) == group->real_id);
    Bool is_own = is_outer_group ? group->real_id == run->tasks[FIRST_TASK].real_id
                                 : id == 0 || (id < 0 ? -id : id) >= FIRST_ID + FIRST_TASK;
    if (!is_own)
        seal_stop("a process outside the run");
}

Int identity_to_real(Int id)
{
    Long sign = id < 0 ? -1 : 1;
    Int real_id = seal_is_on() && identity_is_pinned(sign * id) ? run->tasks[sign * id - FIRST_ID].real_id : 0;
    return real_id ? sign * real_id : id;
}

Int identity_from_real(Int real_id)
{
    const struct task *task = real_id > 0 ? identity_find(real_id) : NULL;
    return task ? identity_of(task) : real_id;
}

void identity_pin_signal(Addr information)
{
    siginfo_t *signal = program_writable(information, sizeof *signal);
    if (!signal || signal->si_signo == 0 || !seal_is_on())
        return;
    Bool from_child = signal->si_signo == SIGCHLD && signal->si_code > 0;
    if (from_child || signal->si_code == SI_USER || signal->si_code == SI_TKILL) {
        signal->si_pid = identity_from_real(signal->si_pid);
        signal->si_uid = USER_ID;
    }
    if (from_child)
        signal->si_utime = signal->si_stime = 0;
}
