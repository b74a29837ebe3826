/* Talks to itself, or plays either end of a talk between a run and a peer outside it. The peer's place is in $PEER. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <poll.h>
#include <stddef.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int bound(int type, void *address, socklen_t size)
{
    int fd = socket(*(sa_family_t *)address, type, 0);
    CHECK(bind(fd, address, size) == 0 && getsockname(fd, address, &size) == 0);
    CHECK(type == SOCK_DGRAM || listen(fd, 64) == 0);
    return fd;
}

static void send_date(int type, const void *address, socklen_t size)
{
    int fd = socket(*(const sa_family_t *)address, type, 0);
    time_t date = time(NULL);
    struct msghdr message = {(void *)address, size, &(struct iovec){&date, sizeof date}, 1, NULL, 0, 0};
    if (type == SOCK_DGRAM)
        CHECK(sendmsg(fd, &message, 0) > 0);
    else
        CHECK(connect(fd, address, size) == 0 && write(fd, &date, sizeof date) > 0);
    close(fd);
}

static void print_year(int fd, int type)
{
    time_t date = 0;
    int from = type == SOCK_DGRAM ? fd : accept(fd, NULL, NULL);
    CHECK(read(from, &date, sizeof date) == sizeof date);
    printf("%d\n", 1900 + gmtime(&date)->tm_year);
    fflush(stdout);
}

static void talk(int type, void *address, socklen_t size)
{
    int fd = bound(type, address, size);
    send_date(type, address, size);
    print_year(fd, type);
}

static void itself(void)
{
    struct sockaddr_in stream = loopback(0), datagram = loopback(0);
    struct sockaddr_un named = {AF_UNIX, "own.socket"}, abstract = {AF_UNIX, "\0own"};
    talk(SOCK_STREAM, &stream, sizeof stream);
    talk(SOCK_DGRAM, &datagram, sizeof datagram);
    talk(SOCK_STREAM, &named, sizeof named);
    CHECK(!strstr(named.sun_path, "/proc/") && access(named.sun_path, F_OK) == 0);
    talk(SOCK_STREAM, &abstract, sizeof abstract);
}

/* Prints its two ports, and then the year of each date that it is sent. */
static void peer(void)
{
    struct sockaddr_in stream = loopback(0), datagram = loopback(0);
    struct sockaddr_un named = {AF_UNIX, "peer.socket"};
    struct pollfd sockets[] = {{bound(SOCK_STREAM, &stream, sizeof stream), POLLIN, 0},
                               {bound(SOCK_DGRAM, &datagram, sizeof datagram), POLLIN, 0},
                               {bound(SOCK_STREAM, &named, sizeof named), POLLIN, 0}};
    printf("%d %d\n", ntohs(stream.sin_port), ntohs(datagram.sin_port));
    fflush(stdout);
    while (poll(sockets, LENGTH(sockets), -1) > 0)
        for (size_t i = 0; i < LENGTH(sockets); i++)
            if (sockets[i].revents)
                print_year(sockets[i].fd, i == 1 ? SOCK_DGRAM : SOCK_STREAM);
}

static void send_to_port(int type)
{
    const char *port = getenv("PEER");
    struct sockaddr_in address = loopback(port ? (int)strtol(port, NULL, 10) : 0);
    send_date(type, &address, sizeof address);
}

static void tcp(void)
{
    send_to_port(SOCK_STREAM);
}

static void udp(void)
{
    send_to_port(SOCK_DGRAM);
}

static void named_socket(void)
{
    send_date(SOCK_STREAM, &(struct sockaddr_un){AF_UNIX, "peer.socket"}, sizeof(struct sockaddr_un));
}

static void shared_memory(void)
{
    CHECK(shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, NULL) == 0);
}

/* No semaphore or interface is named so. */
static void semaphore(void)
{
    semop(-1, &(struct sembuf){0}, 1);
}

static void interface(void)
{
    ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFMTU, &(struct ifreq){.ifr_name = "no/such"});
}

/* What the C library and ncurses do on the way to something else. */
static void harmless_calls(void)
{
    enum { FCHMODAT2 = 452 };
    CHECK(setfsuid(getuid()) == (int)getuid() && setfsgid(getgid()) == (int)getgid());
    CHECK(syscall(FCHMODAT2, -1, "", 0, 0) < 0 && syscall(SYS_pidfd_send_signal, -1, 0, NULL, 0) < 0);
    CHECK(syscall(SYS_ioprio_set, 1, 0, 0) == 0);
}

static void unknown_call(void)
{
    syscall(SYS_unshare, 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(itself),        CASE(peer),         CASE(tcp),       CASE(udp),       CASE(named_socket),
        CASE(shared_memory), CASE(unknown_call), CASE(semaphore), CASE(interface), CASE(harmless_calls)};
    return run_case(cases, LENGTH(cases), argc > 1 ? argv[1] : NULL);
}
