#include "harness/tally/world/sockets.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/model.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/server.h"

#include <asm/socket.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/poll.h>
#include <linux/sockios.h>
#include <linux/tcp.h>

/* Shown ports lie above the range from which the kernel chooses. Those of clients go round, and must not run over
 * that of a server. */
enum { FIRST_SHOWN_PORT = 61000, PORTS_OF_A_KIND = 2200, HANDSHAKE_PACKETS = 3 };

Int sockets_option(Int fd, Int level, Int name)
{
    Int value = 0, size = sizeof value;
    kernel(__NR_getsockopt, fd, level, name, &value, &size);
    return value;
}

/* A busy kernel may put off the packets on loopback, but keeps their order. So we send one more, and wait for it. */
static void flush(UInt rounds)
{
    struct sockaddr_in address = {IPV4_FAMILY, .sin_addr = {__builtin_bswap32(INADDR_LOOPBACK)}};
    UInt size = sizeof address;
    struct pollfd marker = {.fd = kernel(__NR_socket, IPV4_FAMILY, DATAGRAM_TYPE, 0), .events = POLLIN};
    kernel(__NR_bind, marker.fd, &address, size);
    kernel(__NR_getsockname, marker.fd, &address, &size);
    for (UInt i = 0; i < rounds; i++) {
        if (kernel(__NR_sendto, marker.fd, "", 0, 0, &address, size) < 0 ||
            kernel(__NR_ppoll, &marker, 1, &(struct timespec){.tv_sec = 1}) <= 0)
            causes_add("sockets");
        kernel(__NR_recvfrom, marker.fd, NULL, 0, MESSAGE_DO_NOT_WAIT);
    }
    kernel(__NR_close, marker.fd);
}

void sockets_flush(void)
{
    flush(1);
}

/* From here on, what arrives when depends on TCP's windows and timers, which follow the real clock. */
static void fall_behind(void)
{
    causes_add("full sockets");
    run->schedule.lags = True;
}

void sockets_settle(const struct call *call, const struct end *end, Word result)
{
    Int unsent = 0;
    if (end->events != POLLOUT)
        return;
    flush(call->number == __NR_connect ? HANDSHAKE_PACKETS : 1);
    kernel(__NR_ioctl, end->fd, SIOCOUTQNSD, &unsent);
    if (unsent || result == -EAGAIN || result == -EALREADY)
        fall_behind();
}

static struct ports *ports_of(Int fd)
{
    return &run->ports[sockets_option(fd, SOL_SOCKET, SO_TYPE) == STREAM_TYPE];
}

void sockets_number_port(Int fd, UShort port, Bool is_client)
{
    struct ports *ports = ports_of(fd);
    if (!queue_is_on())
        return;
    UShort shown = __builtin_bswap16(FIRST_SHOWN_PORT + is_client * PORTS_OF_A_KIND +
                                     ports->counts[is_client]++ % PORTS_OF_A_KIND);
    ports->real[shown] = port;
    ports->shown[port] = shown;
}

/* The port is at the same place in both families. */
static struct sockaddr_in *network_address(Addr place, UInt size)
{
    struct sockaddr_in *address = size >= sizeof *address ? program_memory(place, size) : NULL;
    return address && (address->sin_family == IPV4_FAMILY || address->sin_family == IPV6_FAMILY) ? address : NULL;
}

static Bool is_servers(UShort port)
{
    return port && __builtin_bswap16(port) == pin_options.server_port;
}

/* The rule's data is an address, and its size follows. */
static void use_real_port(struct call *call)
{
    UInt size = VG_MIN((UInt)call->arguments[call->rule->data + 1], sizeof(struct sockaddr_in6));
    const struct sockaddr_in *address = network_address(ARGUMENT(call, data), size);
    UShort real = address ? ports_of(call->arguments[1])->real[address->sin_port] : 0;
    /* The server's port is the same in every run, so the kernel chooses another for it. */
    if (!real && !(address && call->number == __NR_bind && is_servers(address->sin_port)))
        return;
    ((struct sockaddr_in *)VG_(memcpy)(call->scratch, address, size))->sin_port = real;
    ARGUMENT(call, data) = (UWord)call->scratch;
    call->arguments[call->rule->data + 1] = size;
}

static void end_bind(struct call *call)
{
    const struct sockaddr_in *asked = network_address(call->original[2], call->original[3]);
    struct sockaddr_in6 given;
    UInt size = sizeof given;
    if (call->result < 0 || !asked)
        return;
    kernel(__NR_getsockname, call->arguments[1], &given, &size);
    struct ports *ports = ports_of(call->arguments[1]);
    if (!asked->sin_port) {
        sockets_number_port(call->arguments[1], given.sin6_port, False);
    } else if (is_servers(asked->sin_port)) {
        ports->real[asked->sin_port] = given.sin6_port;
        ports->shown[given.sin6_port] = asked->sin_port;
    } else if (given.sin6_port == asked->sin_port) {
        ports->shown[asked->sin_port] = 0;
        run->schedule.has_fixed_port = True;
    }
}

static void show_port(Int fd, Addr place, UInt size)
{
    struct sockaddr_in *address = network_address(place, VG_MIN(size, sizeof *address));
    UShort shown = address ? ports_of(fd)->shown[address->sin_port] : 0;
    if (shown && program_writable(place, sizeof *address))
        address->sin_port = shown;
}

/* The rule's data is where the kernel wrote an address. */
static void show_returned_port(struct call *call)
{
    const UInt *size = program_memory(call->arguments[call->rule->data + 1], sizeof *size);
    if (size && call->result >= 0)
        show_port(call->arguments[1], ARGUMENT(call, data), *size);
}

static void show_sender_port(struct call *call)
{
    const struct message *message = (const struct message *)call->arguments[2];
    if (call->result >= 0)
        show_port(call->arguments[1], message->address, message->address_size);
}

static void use_real_receiver_port(struct call *call)
{
    const struct message *message = program_memory(call->arguments[2], sizeof *message);
    const struct sockaddr_in *address = message ? network_address(message->address, message->address_size) : NULL;
    UShort real = address ? ports_of(call->arguments[1])->real[address->sin_port] : 0;
    if (!real)
        return;
    struct message *copy = VG_(memcpy)(call->scratch, message, sizeof *message);
    copy->address_size = VG_MIN(message->address_size, sizeof(struct sockaddr_in6));
    copy->address = (Addr)VG_(memcpy)(copy + 1, address, copy->address_size);
    ((struct sockaddr_in *)copy->address)->sin_port = real;
    call->arguments[2] = (UWord)copy;
}

/* Nagle's algorithm would hold data back until a real timer fires. */
static void send_at_once(Int fd)
{
    kernel(__NR_setsockopt, fd, IPPROTO_TCP, TCP_NODELAY, &(Int){1}, sizeof(Int));
}

static void end_socket(struct call *call)
{
    if (call->result >= 0 && call->arguments[1] != UNIX_FAMILY)
        send_at_once(call->result);
}

static void end_set_option(struct call *call)
{
    Int level = call->arguments[2], name = call->arguments[3];
    if (level == IPPROTO_TCP && name == TCP_NODELAY)
        send_at_once(call->arguments[1]);
    /* The kernel spreads connections over such sockets by a random hash, and names the senders by their real ids. */
    if (level == SOL_SOCKET && (name == SO_REUSEPORT || name == SO_PASSCRED) && call->result == 0 &&
        sockets_option(call->arguments[1], level, name))
        causes_add("sockets");
}

static void end_get_option(struct call *call)
{
    Int level = call->arguments[2], name = call->arguments[3];
    Int *credentials = program_writable(call->arguments[4], 3 * sizeof *credentials);
    if (call->result < 0)
        return;
    if (level == IPPROTO_TCP && name == TCP_INFO)
        causes_add("sockets");
    if (level == SOL_SOCKET && name == SO_PEERCRED && credentials && *(UInt *)call->arguments[5] >= 3 * sizeof(Int)) {
        credentials[0] = identity_from_real(credentials[0]);
        credentials[1] = credentials[2] = USER_ID;
    }
}

static void end_listen(struct call *call)
{
    if (call->result == 0)
        server_note_listening();
}

static void end_shutdown(struct call *call)
{
    if (sockets_option(call->arguments[1], SOL_SOCKET, SO_DOMAIN) != UNIX_FAMILY)
        sockets_flush();
    queue_wake_channel(ANY_CHANNEL);
}

const struct rule socket_rules[] = {
    {__NR_socket, .after = end_socket},
    {__NR_setsockopt, .after = end_set_option},
    {__NR_getsockopt, .after = end_get_option},
    {__NR_listen, .after = end_listen},
    {__NR_shutdown, .after = end_shutdown},
    {__NR_bind, use_real_port, end_bind, .data = 2},
    {__NR_connect, use_real_port, .data = 2},
    {__NR_sendto, use_real_port, .data = 5},
    {__NR_sendmsg, .before = use_real_receiver_port},
    {__NR_accept, .after = show_returned_port, .data = 2},
    {__NR_accept4, .after = show_returned_port, .data = 2},
    {__NR_getsockname, .after = show_returned_port, .data = 2},
    {__NR_getpeername, .after = show_returned_port, .data = 2},
    {__NR_recvfrom, .after = show_returned_port, .data = 5},
    {__NR_recvmsg, .after = show_sender_port},
    END_OF_RULES,
};
