/* What makes the run's own sockets repeat: packets on loopback arrive before the next call, and ports that the kernel
 * chose are shown as numbers in order. */
#pragma once

#include "harness/tally/run/call.h"

#include <linux/uio.h>

/* The C library's, since the kernel's headers leave them to it. */
enum { UNIX_FAMILY = 1, IPV4_FAMILY = 2, IPV6_FAMILY = 10, STREAM_TYPE = 1, DATAGRAM_TYPE = 2, RAW_TYPE = 3 };
enum { MESSAGE_PEEK = 0x2, MESSAGE_DO_NOT_WAIT = 0x40, MESSAGE_WAIT_ALL = 0x100 };

struct message {
    Addr address;
    UInt address_size;
    const struct iovec *parts;
    UWord part_count, rest[3];
};

/* For the queue. A pipe or an event descriptor has its inode's place after these. */
enum { LOCAL_CHANNEL = 1, NETWORK_CHANNEL, FIRST_INODE_CHANNEL };

Int sockets_option(Int fd, Int level, Int name);

/* After an attempt at @call on a TCP or UDP socket, and after such a socket was closed. */
void sockets_settle(const struct call *call, const struct end *end, Word result);
void sockets_flush(void);

/* The kernel has just chosen @port, in network order, for @fd. */
void sockets_number_port(Int fd, UShort port, Bool is_client);
