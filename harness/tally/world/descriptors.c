#include "harness/tally/world/descriptors.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/turns.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/directories.h"
#include "harness/tally/world/entropy.h"
#include "harness/tally/world/inodes.h"

#include <asm/ioctls.h>
#include <linux/fs.h>
#include <linux/mman.h>
#include <linux/poll.h>
#include <linux/sockios.h>
#include <linux/uio.h>

enum descriptor_kind { UNKNOWN, INERT, REGULAR, RANDOM, OWN_PIPE, EVENT, FOREIGN_PIPE, SOCKET, DEVICE };

/* The kinds of rules: what the call's data argument is. */
enum { BUFFER, VECTOR, UNSEEN };

struct descriptor {
    enum descriptor_kind kind;
    struct inode *inode;
};

static const HChar *const cause_of_kind[] = {[FOREIGN_PIPE] = "pipes", [SOCKET] = "sockets", [DEVICE] = "devices"};
static struct descriptor cache[1024];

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
        return (struct descriptor){inode->modified && inode->place == PLACE_SCRATCH ? OWN_PIPE : FOREIGN_PIPE, inode};
    case S_IFSOCK:
        return (struct descriptor){SOCKET, inode};
    case S_IFCHR:
        return (struct descriptor){device_kind(status.st_rdev), inode};
    case S_IFBLK:
        return (struct descriptor){DEVICE, inode};
    case S_IFDIR:
        return (struct descriptor){INERT, inode};
    default:
        return (struct descriptor){EVENT, inode};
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

static void note_outside_party(enum descriptor_kind kind)
{
    if (!cause_of_kind[kind])
        return;
    causes_add(cause_of_kind[kind]);
    turns_expect_wait();
}

/* A call that moves data unseen has a second descriptor. */
static Bool never_blocks(const struct call *call, enum descriptor_kind kind)
{
    return call->rule->kind != UNSEEN && (kind == REGULAR || kind == INERT || kind == RANDOM);
}

static Bool would_block_reading(Int fd)
{
    struct pollfd input = {.fd = fd, .events = POLLIN};
    struct timespec no_time = {0};
    return kernel(__NR_ppoll, &input, 1, &no_time) == 0 && !(kernel(__NR_fcntl, fd, F_GETFL) & O_NONBLOCK);
}

static void begin_read(struct call *call)
{
    Int fd = ARGUMENT(call, fd);
    enum descriptor_kind kind = describe(fd).kind;
    note_outside_party(kind);
    call->is_quick = never_blocks(call, kind);
    if (kind == RANDOM && call->rule->kind == UNSEEN)
        causes_add("real entropy");
    if (kind != OWN_PIPE && kind != EVENT)
        return;
    if (turns_are_serial() && would_block_reading(fd)) {
        turns_await_input();
        if (would_block_reading(fd))
            turns_expect_wait();
    }
    if (kind == OWN_PIPE && !turns_are_serial())
        causes_add("pipes");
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

static SizeT size_to_write(const struct call *call)
{
    SizeT count = call->arguments[3], size = 0;
    if (call->rule->kind != VECTOR)
        return call->rule->kind == BUFFER ? count : ~0U;
    const struct iovec *parts = count <= UIO_MAXIOV ? program_memory(call->arguments[2], count * sizeof *parts) : NULL;
    for (SizeT i = 0; parts && i < count; i++)
        size += parts[i].iov_len;
    return size;
}

/* A pipe keeps its data in pages, which may be only half full. */
static Bool surely_fits(Int fd, SizeT size)
{
    Int queued = 0;
    kernel(__NR_ioctl, fd, FIONREAD, &queued);
    return size < ~0U && (Word)(2 * (queued + size + 4096)) <= kernel(__NR_fcntl, fd, F_GETPIPE_SZ);
}

static void begin_write(struct call *call)
{
    Int fd = ARGUMENT(call, fd);
    enum descriptor_kind kind = describe(fd).kind;
    note_outside_party(kind);
    call->is_quick = never_blocks(call, kind);
    if (kind == OWN_PIPE && (!turns_are_serial() || !surely_fits(fd, size_to_write(call))))
        note_outside_party(FOREIGN_PIPE);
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
    if (kind == SOCKET && changes_network(request))
        seal_stop("the network or the kernel's settings");
    /* Requests on files and folders ask for features of one file system or another, and may change them. */
    if ((kind == REGULAR || kind == INERT) && request != FIONREAD)
        call_answer(call, request == FICLONE ? -EOPNOTSUPP : -ENOTTY);
    else if (kind == DEVICE || kind == SOCKET || (kind == FOREIGN_PIPE && request == FIONREAD))
        note_outside_party(kind);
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

static void begin_lock(struct call *call)
{
    if (seal_is_on() && call->number == __NR_flock && (call->arguments[2] & LOCK_EX))
        lock_privately(call->arguments[1]);
    Int command = call->arguments[2];
    if (call->number == __NR_flock ? command == LOCK_EX || command == LOCK_SH
                                   : command == F_SETLKW || command == F_OFD_SETLKW)
        turns_expect_wait();
}

static void end_lock(struct call *call)
{
    Bool is_query = call->number == __NR_fcntl && (call->arguments[2] == F_GETLK || call->arguments[2] == F_OFD_GETLK);
    if ((is_lock(call) && (call->result == -EAGAIN || call->result == -EACCES)) ||
        (is_query && call->result == 0 && ((struct flock *)call->arguments[3])->l_type != F_UNLCK))
        causes_add("file locks");
}

/* Beforehand, since another thread can be given the number before the call returns. */
static void begin_close(struct call *call)
{
    descriptors_forget(call->arguments[1]);
}

static void forget(struct call *call)
{
    if (call->result >= 0 && call->arguments[1] != call->arguments[2])
        descriptors_forget(ARGUMENT(call, fd));
}

static void forget_range(struct call *call)
{
    VG_(memset)(cache, 0, sizeof cache);
    if (call->result == 0 && call->arguments[3] == 0)
        directories_forget(call->arguments[1], call->arguments[2]);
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
    {__NR_copy_file_range, .after = copy_anyway},
    {__NR_copy_file_range, .after = end_write, .fd = 3},
    {__NR_mmap, .after = end_map},
    {__NR_ioctl, .before = control},
    {__NR_fcntl, .before = begin_lock, .after = end_lock},
    {__NR_flock, .before = begin_lock, .after = end_lock},
    {__NR_close, .before = begin_close},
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
