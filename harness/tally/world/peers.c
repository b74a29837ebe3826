/* Sockets under the seal. A run may talk to itself, by Unix sockets and on loopback, and to nobody else. */
#include "harness/tally/run/identity.h"
#include "harness/tally/run/marks.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/changes.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/sockets.h"

#include <asm/socket.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/un.h>

enum { TYPE_MASK = 0xf };

struct messages {
    struct message message;
    UInt sent;
};

union address {
    UShort family;
    struct sockaddr_un local;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    HChar text[sizeof(struct sockaddr_un) + 1];
};

/* The mark of a port on loopback that the run has taken. No path starts like it. */
struct port {
    UShort zero, family, protocol, number;
};

#define OUTSIDE "a peer outside the run"
#define THROUGH_DESCRIPTOR "/proc/self/fd/"

static Bool read_address(const struct call *call, Addr place, UInt size, union address *address)
{
    *address = (union address){.text = ""};
    size = size < sizeof address->local ? size : sizeof address->local;
    return call_memory(call, place, size) && VG_(memcpy)(address, (void *)place, size) && size > sizeof address->family;
}

static Bool is_named_by_path(const union address *address)
{
    return address->family == UNIX_FAMILY && address->local.sun_path[0];
}

/* The port of @address, with no family unless the address is that of loopback or stands for any. */
static struct port port_of(Int fd, const union address *address)
{
    const UInt *words = address->six.sin6_addr.s6_addr32, loopback = __builtin_bswap32(INADDR_LOOPBACK);
    struct port port = {0, 0, sockets_option(fd, SOL_SOCKET, SO_PROTOCOL), address->four.sin_port};
    Bool is_short = address->family == IPV6_FAMILY && !words[0] && !words[1];
    Bool is_four = address->family == IPV4_FAMILY || (is_short && words[2] == __builtin_bswap32(0xffff));
    UInt last = is_short ? words[3] : address->four.sin_addr.s_addr;
    if (is_four && (last == 0 || last == loopback))
        port.family = IPV4_FAMILY;
    else if (is_short && !words[2] && __builtin_bswap32(last) <= 1)
        port.family = IPV6_FAMILY;
    return port;
}

/* Binds the socket now if the kernel is about to, so that the port is known before any peer can see it. */
static void mark_own_port(Int fd, Bool is_client)
{
    union address address = {.text = ""};
    UInt size = sizeof address;
    kernel(__NR_getsockname, fd, &address, &size);
    if (address.family == UNIX_FAMILY && !is_named_by_path(&address))
        marks_add(&address, size);
    if (address.family != IPV4_FAMILY && address.family != IPV6_FAMILY)
        return;
    if (!address.four.sin_port && kernel(__NR_bind, fd, &address, size) == 0) {
        kernel(__NR_getsockname, fd, &address, &size);
        sockets_number_port(fd, address.four.sin_port, is_client);
    }

    struct port port = port_of(fd, &address);
    if (port.family)
        marks_add(&port, sizeof port);
    if (port.family == IPV6_FAMILY && !address.six.sin6_addr.s6_addr32[3] &&
        !sockets_option(fd, IPPROTO_IPV6, IPV6_V6ONLY)) {
        port.family = IPV4_FAMILY;
        marks_add(&port, sizeof port);
    }
}

static void require_own(Int fd, const union address *address, UInt size)
{
    struct port port = port_of(fd, address);
    Bool is_own = address->family == UNIX_FAMILY ? marks_have(address, size) : marks_have(&port, sizeof port);
    /* No family at all ends a connection. */
    if (!is_own && address->family)
        seal_stop(OUTSIDE);
}

/* An address has room for 107 bytes, so the way to the mirror is through a descriptor. */
static void divert_address(struct call *call, const struct entry *entry)
{
    struct sockaddr_un *address = (void *)call_buffer(call, call->rule->data);
    address->sun_family = UNIX_FAMILY;
    UInt length = VG_(snprintf)(address->sun_path, PATH_MAX - sizeof address->sun_family,
                                THROUGH_DESCRIPTOR "%d" SEAL_FILES "%s", run_seal_fd(), entry->path);
    if (length >= sizeof address->sun_path)
        seal_stop("a socket with a very long path");
    call->arguments[call->rule->data] = (UWord)address;
    call->arguments[call->rule->data + 1] = sizeof address->sun_family + length + 1;
}

static void begin_bind(struct call *call)
{
    union address address;
    struct entry entry;
    if (!read_address(call, call->arguments[2], call->arguments[3], &address) || !is_named_by_path(&address))
        return;
    Word result = view_find((struct file_name){AT_FDCWD, address.local.sun_path, False}, &entry);
    if (result == 0)
        result = changes_create(call, &entry);
    if (result < 0)
        call_answer(call, result == -EEXIST ? -EADDRINUSE : result);
    else
        divert_address(call, &entry);
}

static void end_bind(struct call *call)
{
    changes_touch_folders(call);
    if (call->result == 0)
        mark_own_port(call->arguments[1], False);
}

static void begin_listen(struct call *call)
{
    mark_own_port(call->arguments[1], False);
}

/* Returns whether @entry is the place of a socket that the call has to be diverted to. */
static Bool check_destination(struct call *call, Addr place, UInt size, struct entry *entry)
{
    union address address;
    if (!read_address(call, place, size, &address))
        return False;
    if (!is_named_by_path(&address)) {
        require_own(call->arguments[1], &address, size);
        mark_own_port(call->arguments[1], True);
        return False;
    }
    Word result = view_find((struct file_name){AT_FDCWD, address.local.sun_path, True}, entry);
    if (result < 0 || entry->layer == LAYER_ABSENT)
        call_answer(call, result < 0 ? result : -ENOENT);
    else if (entry->layer != LAYER_PRIVATE)
        seal_stop(OUTSIDE);
    return !call->answered;
}

static void begin_send(struct call *call)
{
    struct entry entry;
    if (check_destination(call, ARGUMENT(call, data), call->arguments[call->rule->data + 1], &entry))
        divert_address(call, &entry);
}

/* The rule's data is the number of messages, if there can be several. */
static void begin_send_messages(struct call *call)
{
    struct entry entry;
    for (UInt i = 0; i < (call->rule->data ? (UInt)ARGUMENT(call, data) : 1); i++) {
        const struct message *message =
            call_memory(call, call->arguments[2] + i * sizeof(struct messages), sizeof *message);
        if (!message)
            return;
        if (check_destination(call, message->address, message->address_size, &entry))
            seal_stop("a named socket, by sendmsg");
    }
}

/* The rule's data is where the kernel wrote an address. */
static void restore_address(struct call *call)
{
    UInt *size = program_writable(call->arguments[call->rule->data + 1], sizeof *size);
    struct sockaddr_un *address = size && call->result >= 0 ? program_writable(ARGUMENT(call, data), *size) : NULL;
    if (!address || *size <= sizeof THROUGH_DESCRIPTOR SEAL_FILES || *size > call->room ||
        address->sun_family != UNIX_FAMILY || !starts_with(address->sun_path, THROUGH_DESCRIPTOR))
        return;
    const HChar *mirror = VG_(strstr)(address->sun_path, SEAL_FILES);
    SizeT prefix = mirror ? mirror - address->sun_path + VG_(strlen)(SEAL_FILES) : 0;
    *size -= prefix;
    VG_(memmove)(address->sun_path, address->sun_path + prefix, *size - sizeof address->sun_family);
}

static void note_room(struct call *call)
{
    const UInt *size = program_memory(call->arguments[call->rule->data + 1], sizeof *size);
    call->room = size ? *size : 0;
}

static void end_accept(struct call *call)
{
    union address address = {.text = ""};
    Int credentials[3] = {0};
    UInt size = sizeof address, credentials_size = sizeof credentials;
    if (call->result < 0)
        return;
    kernel(__NR_getpeername, call->result, &address, &size);
    kernel(__NR_getsockopt, call->result, SOL_SOCKET, SO_PEERCRED, credentials, &credentials_size);
    if (address.family != UNIX_FAMILY)
        require_own(call->result, &address, size);
    else if (!identity_is_pinned(identity_from_real(credentials[0])))
        seal_stop(OUTSIDE);
    restore_address(call);
}

/* Other sockets reach the kernel or the network with a plain write. */
static void end_socket(struct call *call)
{
    Int family = call->arguments[1];
    Bool is_usual = family == UNIX_FAMILY || family == IPV4_FAMILY || family == IPV6_FAMILY;
    if (call->result >= 0 && (!is_usual || (call->arguments[2] & TYPE_MASK) >= RAW_TYPE) && family != UNIX_FAMILY)
        seal_stop("the network or the kernel's settings");
}

const struct rule peer_rules[] = {
    {__NR_socket, .after = end_socket},
    {__NR_bind, begin_bind, end_bind, .data = 2},
    {__NR_listen, .before = begin_listen},
    {__NR_connect, begin_send, .data = 2},
    {__NR_sendto, begin_send, .data = 5},
    {__NR_sendmsg, .before = begin_send_messages},
    {__NR_sendmmsg, begin_send_messages, .data = 3},
    {__NR_accept, note_room, end_accept, .data = 2},
    {__NR_accept4, note_room, end_accept, .data = 2},
    {__NR_getsockname, note_room, restore_address, .data = 2},
    {__NR_getpeername, note_room, restore_address, .data = 2},
    {__NR_recvfrom, note_room, restore_address, .data = 5},
    END_OF_RULES,
};
