#include "harness/tally/world/descriptors.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/timers.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/directories.h"
#include "harness/tally/world/entropy.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/sockets.h"
#include "harness/tally/world/transfers.h"

#include "pub_tool_clientstate.h"

#include <asm/ioctls.h>
#include <asm/socket.h>
#include <linux/fs.h>
#include <linux/mman.h>
#include <linux/poll.h>
#include <linux/sockios.h>
#include <linux/uio.h>

enum descriptor_kind {
    UNKNOWN,
    INERT,
    REGULAR,
    RANDOM,
    OWN_PIPE,
    EVENT,
    LOCAL_SOCKET,
    NETWORK_SOCKET,
    FOREIGN_PIPE,
    FOREIGN_SOCKET,
    FILE_EVENTS,
    DEVICE
};

/* The kinds of rules: what the call's data argument is. */
enum { BUFFER, VECTOR, UNSEEN };

struct descriptor {
    enum descriptor_kind kind;
    struct inode *inode;
};

static const HChar *const cause_of_kind[] = {
    [FOREIGN_PIPE] = "pipes", [FOREIGN_SOCKET] = "sockets", [FILE_EVENTS] = "file events", [DEVICE] = "devices"};
static struct descriptor cache[1024];
static Int first_private_fd;

static enum descriptor_kind device_kind(ULong device)
{
    enum { NULL_DEVICE = 0x103, ZERO_DEVICE = 0x105, FULL_DEVICE = 0x107, RANDOM_DEVICE = 0x108, URANDOM_DEVICE };
    if (device == RANDOM_DEVICE || device == URANDOM_DEVICE)
        return RANDOM;
    return device == NULL_DEVICE || device == ZERO_DEVICE || device == FULL_DEVICE ? INERT : DEVICE;
}

Bool descriptors_is_own_device(ULong device)
{
    enum { NEW_TERMINAL = 0x502 };
    return device_kind(device) != DEVICE || device == NEW_TERMINAL;
}

/* Such descriptors all have one inode. */
static enum descriptor_kind event_kind(Int fd)
{
    HChar path[PATH_MAX];
    kernel_path_of(fd, path);
    return VG_STREQ(path, "anon_inode:inotify") ? FILE_EVENTS : EVENT;
}

/* The seal keeps a run from opening a pipe or a socket that leads outside, so only those that it inherited do. */
static Bool is_own(const struct stat *status)
{
    for (UInt i = 0; i < run->inherited_count; i++)
        if (run->inherited[i] == scramble(scramble(status->st_dev) + status->st_ino))
            return False;
    return seal_is_on();
}

static enum descriptor_kind socket_kind(Int fd)
{
    return sockets_option(fd, SOL_SOCKET, SO_DOMAIN) == UNIX_FAMILY ? LOCAL_SOCKET : NETWORK_SOCKET;
}

/* Valgrind opens its --log-file at the lowest free number, and older versions leave that open beside their own copy. */
static void close_leaked_log(void)
{
    enum { FIRST_UNUSUAL = 3, MOST_LOOKED_AT = 32 };
    struct stat log, status;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *option = names_at(VG_(args_for_valgrind), i);
        if (!starts_with(option, "--log-file=") ||
            kernel(__NR_newfstatat, AT_FDCWD, option + VG_(strlen)("--log-file="), &log, 0) < 0 ||
            !S_ISFIFO(log.st_mode))
            continue;
        for (Int fd = FIRST_UNUSUAL; fd < VG_MIN(MOST_LOOKED_AT, first_private_fd); fd++)
            if (kernel(__NR_fstat, fd, &status) == 0 && kernel_same_file(&log, &status))
                kernel(__NR_close, fd);
    }
}

void descriptors_start(void)
{
    first_private_fd = kernel_first_private_fd();
    close_leaked_log();
    if (!run_is_new())
        return;
    XArray *names = names_new();
    Int folder = kernel(__NR_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
    kernel_list(folder, names);
    for (Word i = 0; i < VG_(sizeXA)(names); i++) {
        struct stat status;
        if (kernel(__NR_newfstatat, folder, names_at(names, i), &status, 0) < 0 ||
            !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            continue;
        if (run->inherited_count == LENGTH(run->inherited))
            seal_stop("very many inherited pipes");
        else
            run->inherited[run->inherited_count++] = scramble(scramble(status.st_dev) + status.st_ino);
    }
    kernel(__NR_close, folder);
    names_free(names);
}

static struct descriptor classify(Int fd)
{
    struct stat status = {0};
    struct file_name name = {fd, "", True};
    struct inode *inode = fd >= 0 ? inodes_find(name, &status) : NULL;
    if (!inode)
        return (struct descriptor){UNKNOWN, NULL};
    inodes_note_use(name, inode, &status);
    switch (status.st_mode & S_IFMT) {
    case S_IFREG:
        return (struct descriptor){REGULAR, inode};
    case S_IFIFO:
        return (struct descriptor){is_own(&status) ? OWN_PIPE : FOREIGN_PIPE, inode};
    case S_IFSOCK:
        return (struct descriptor){is_own(&status) ? socket_kind(fd) : FOREIGN_SOCKET, inode};
    case S_IFCHR:
        return (struct descriptor){device_kind(status.st_rdev), inode};
    case S_IFBLK:
        return (struct descriptor){DEVICE, inode};
    case S_IFDIR:
        return (struct descriptor){INERT, inode};
    default:
        return (struct descriptor){event_kind(fd), inode};
    }
}

static struct descriptor describe(Int fd)
{
    if ((UInt)fd >= LENGTH(cache))
        return classify(fd);
    if (cache[fd].kind == UNKNOWN)
        cache[fd] = classify(fd);
    return cache[fd];
}

void descriptors_forget(Int fd)
{
    if ((UInt)fd < LENGTH(cache))
        cache[fd].kind = UNKNOWN;
    directories_forget(fd, fd);
}

Bool descriptors_note_outside(Int fd)
{
    const HChar *cause = cause_of_kind[describe(fd).kind];
    if (cause && seal_is_on())
        causes_add(cause);
    return cause != NULL;
}

static void begin_transfer(struct call *call, Short events)
{
    Int fd = ARGUMENT(call, fd);
    struct descriptor descriptor = describe(fd);
    Bool outside = descriptors_note_outside(fd);
    if (!queue_is_on() || descriptor.kind < OWN_PIPE || fd >= first_private_fd)
        return;
    ULong channel = descriptor.kind == NETWORK_SOCKET ? NETWORK_CHANNEL
                    : descriptor.kind == LOCAL_SOCKET ? LOCAL_CHANNEL
                                                      : FIRST_INODE_CHANNEL + (descriptor.inode - run->inodes);
    transfers_begin(call, events, channel, outside);
}

static void begin_read(struct call *call)
{
    if (describe(ARGUMENT(call, fd)).kind == RANDOM && call->rule->kind == UNSEEN)
        causes_add("real entropy");
    begin_transfer(call, POLLIN);
}

static void end_read(struct call *call)
{
    if (call->result <= 0 || describe(ARGUMENT(call, fd)).kind != RANDOM)
        return;
    struct iovec whole = {(void *)ARGUMENT(call, data), call->result};
    const struct iovec *part = call->rule->kind == VECTOR ? whole.iov_base : &whole;
    for (SizeT left = call->result; left > 0; part++) {
        SizeT size = part->iov_len < left ? part->iov_len : left;
        entropy_replace(part->iov_base, size);
        left -= size;
    }
}

static void begin_write(struct call *call)
{
    begin_transfer(call, POLLOUT);
}

static void touch(Int fd)
{
    struct descriptor descriptor = describe(fd);
    if (descriptor.kind == REGULAR)
        inodes_touch(descriptor.inode);
}

static void end_write(struct call *call)
{
    if (call->result > 0)
        touch(ARGUMENT(call, fd));
}

/* Whether the kernel can copy depends on the file systems at both ends. */
static void copy_anyway(struct call *call)
{
    const UWord *argument = call->arguments;
    if ((call->result == -EXDEV || call->result == -EOPNOTSUPP) && !argument[4])
        call->result = kernel(__NR_sendfile, argument[3], argument[1], argument[2], argument[5]);
    else if (call->result == -EXDEV || call->result == -EOPNOTSUPP)
        causes_add("copies between file systems");
}

static void end_map(struct call *call)
{
    UWord flags = call->arguments[4];
    if (call->result >= 0 && (call->arguments[3] & PROT_WRITE) && (flags & MAP_SHARED) && !(flags & MAP_ANONYMOUS))
        touch(call->arguments[5]);
}

/* Other requests of their family set up the machine's interfaces and routes. */
static Bool changes_network(UInt request)
{
    static const UInt questions[] = {SIOCATMARK,   SIOCOUTQNSD,   SIOCGSTAMP_OLD, SIOCGIFNAME,    SIOCGIFCONF,
                                     SIOCGIFFLAGS, SIOCGIFADDR,   SIOCGIFDSTADDR, SIOCGIFBRDADDR, SIOCGIFNETMASK,
                                     SIOCGIFMTU,   SIOCGIFHWADDR, SIOCGIFINDEX};
    for (UInt i = 0; i < LENGTH(questions); i++)
        if (request == questions[i])
            return False;
    return _IOC_TYPE(request) == SOCK_IOC_TYPE;
}

static void control(struct call *call)
{
    UInt request = call->arguments[2];
    enum descriptor_kind kind = describe(call->arguments[1]).kind;
    if (request == FIOCLEX || request == FIONCLEX || request == FIONBIO || !seal_is_on())
        return;
    if ((kind == LOCAL_SOCKET || kind == NETWORK_SOCKET || kind == FOREIGN_SOCKET) && changes_network(request))
        seal_stop("the network or the kernel's settings");
    /* Requests on files and folders ask for features of one file system or another, and may change them. */
    if ((kind == REGULAR || kind == INERT) && request != FIONREAD)
        call_answer(call, request == FICLONE ? -EOPNOTSUPP : -ENOTTY);
    else if (kind == DEVICE || request == FIONREAD)
        descriptors_note_outside(call->arguments[1]);
    else if (_IOC_TYPE(request) == SOCK_IOC_TYPE || (request == SIOCOUTQ && kind == NETWORK_SOCKET))
        causes_add("sockets");
}

static Bool is_lock(const struct call *call)
{
    Int command = call->arguments[2];
    return call->number == __NR_flock || command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
           command == F_OFD_SETLKW;
}

/* On the real file it would hold up others, and would not keep out a process that has opened the copy. */
static void lock_privately(Int fd)
{
    struct entry entry;
    if (view_find_open(fd, &entry) == 0 && S_ISREG(entry.status.st_mode))
        copies_make(&entry, True);
    copies_refresh_descriptors();
}

/* Only the run can have locked a file that it made or copied. */
static Bool may_be_locked_outside(Int fd)
{
    const struct inode *inode = describe(fd).inode;
    return !inode || !(inode->copied || inode->modified);
}

static void begin_lock(struct call *call)
{
    if (seal_is_on() && call->number == __NR_flock && (call->arguments[2] & LOCK_EX))
        lock_privately(call->arguments[1]);
    Int command = call->arguments[2];
    Bool waits = call->number == __NR_flock ? command == LOCK_EX || command == LOCK_SH
                                            : command == F_SETLKW || command == F_OFD_SETLKW;
    if (waits && queue_is_on())
        transfers_lock(call, may_be_locked_outside(call->arguments[1]));
}

static void wake_waiters(void)
{
    if (queue_is_on())
        queue_wake_channel(ANY_CHANNEL);
}

static void end_lock(struct call *call)
{
    Bool is_query = call->number == __NR_fcntl && (call->arguments[2] == F_GETLK || call->arguments[2] == F_OFD_GETLK);
    Bool is_taken = (is_lock(call) && (call->result == -EAGAIN || call->result == -EACCES)) ||
                    (is_query && call->result == 0 && ((struct flock *)call->arguments[3])->l_type != F_UNLCK);
    if (is_taken && may_be_locked_outside(call->arguments[1]))
        causes_add("file locks");
    if (is_query && is_taken) {
        struct flock *holder = (struct flock *)call->arguments[3];
        holder->l_pid = identity_from_real(holder->l_pid);
    }
    if (is_lock(call) || call->arguments[2] == F_SETPIPE_SZ)
        wake_waiters();
}

static void note_closed(UInt first, UInt last)
{
    if (queue_is_on())
        timers_forget(first, last);
    wake_waiters();
}

/* Beforehand, since another thread can be given the number before the call returns. */
static void begin_close(struct call *call)
{
    UInt fd = call->arguments[1];
    Bool is_known = fd < LENGTH(cache) && cache[fd].kind != UNKNOWN;
    Bool uses_ports = run->ports[True].counts[True] != 0;
    call->ends[0].channel =
        uses_ports && (!is_known || cache[fd].kind == NETWORK_SOCKET) ? NETWORK_CHANNEL : ANY_CHANNEL;
    descriptors_forget(fd);
}

static void end_close(struct call *call)
{
    if (call->ends[0].channel == NETWORK_CHANNEL)
        sockets_flush();
    note_closed(call->arguments[1], call->arguments[1]);
}

static void forget(struct call *call)
{
    if (call->result < 0 || call->arguments[1] == call->arguments[2])
        return;
    descriptors_forget(ARGUMENT(call, fd));
    note_closed(ARGUMENT(call, fd), ARGUMENT(call, fd));
}

static void forget_range(struct call *call)
{
    VG_(memset)(cache, 0, sizeof cache);
    if (call->result == 0 && call->arguments[3] == 0) {
        directories_forget(call->arguments[1], call->arguments[2]);
        note_closed(call->arguments[1], call->arguments[2]);
    }
}

static void create_unnamed(struct call *call)
{
    if (call->result >= 0)
        inodes_create((struct file_name){call->rule->data ? *(Int *)ARGUMENT(call, data) : call->result, "", True});
}

#define READ(name, position, rule_kind)                                                                                \
    {                                                                                                                  \
        __NR_##name, begin_read, (rule_kind) == UNSEEN ? NULL : end_read, .fd = (position), .data = 2,                 \
                                                                          .kind = (rule_kind)                          \
    }
#define WRITE(name, position, rule_kind)                                                                               \
    {                                                                                                                  \
        __NR_##name, begin_write, end_write, .fd = (position), .kind = (rule_kind)                                     \
    }

const struct rule descriptor_rules[] = {
    READ(read, 1, BUFFER),
    READ(pread64, 1, BUFFER),
    READ(readv, 1, VECTOR),
    READ(preadv, 1, VECTOR),
    READ(preadv2, 1, VECTOR),
    WRITE(write, 1, BUFFER),
    WRITE(pwrite64, 1, BUFFER),
    WRITE(writev, 1, VECTOR),
    WRITE(pwritev, 1, VECTOR),
    WRITE(pwritev2, 1, VECTOR),
    READ(sendfile, 2, UNSEEN),
    WRITE(sendfile, 1, UNSEEN),
    READ(splice, 1, UNSEEN),
    WRITE(splice, 3, UNSEEN),
    {__NR_accept, begin_read, .fd = 1},
    {__NR_accept4, begin_read, .fd = 1},
    {__NR_recvfrom, begin_read, .fd = 1},
    {__NR_recvmsg, begin_read, .fd = 1},
    {__NR_recvmmsg, begin_read, .fd = 1},
    {__NR_connect, begin_write, .fd = 1},
    {__NR_sendto, begin_write, .fd = 1},
    {__NR_sendmsg, begin_write, .fd = 1},
    {__NR_sendmmsg, begin_write, .fd = 1},
    {__NR_copy_file_range, .after = copy_anyway},
    {__NR_copy_file_range, .after = end_write, .fd = 3},
    {__NR_mmap, .after = end_map},
    {__NR_ioctl, .before = control},
    {__NR_fcntl, .before = begin_lock, .after = end_lock},
    {__NR_flock, .before = begin_lock, .after = end_lock},
    {__NR_close, .before = begin_close, .after = end_close},
    {__NR_dup3, .after = forget, .fd = 2},
    {__NR_close_range, .after = forget_range},
    {__NR_pipe2, .after = create_unnamed, .data = 1},
    {__NR_memfd_create, .after = create_unnamed},
#ifdef VGA_amd64
    {__NR_dup2, .after = forget, .fd = 2},
    {__NR_pipe, .after = create_unnamed, .data = 1},
#endif
    END_OF_RULES,
};
