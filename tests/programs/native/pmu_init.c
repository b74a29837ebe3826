/* The first process of the emulated AArch64 machine in scripts/check/pmu. It drives the real launcher, and is its load.
 */
#include "harness/process/protocol.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define NOBODY 65534
#define MILLIONS_200 "100000000" /* rounds of two instructions */

static int failures;

static void *spin(void *text)
{
    unsigned long rounds = strtoul(text, NULL, 10);
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds)::"cc");
#endif
    return rounds ? text : NULL;
}

/* With "family", a thread and a child each spin as long again. */
static int load(char *rounds, const char *company)
{
    if (strcmp(company, "family") == 0 && fork() > 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, spin, rounds);
        pthread_join(thread, NULL);
        wait(NULL);
    }
    return spin(rounds) != NULL;
}

static void expect(bool holds, const char *claim)
{
    printf("%s - %s\n", holds ? "ok" : "not ok", claim);
    failures += !holds;
}

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        expect(false, path);
}

static int start_launcher(uid_t user)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    if (fork() == 0) {
        if (dup2(ends[1], STDIN_FILENO) >= 0 && setuid(user) == 0)
            execl("/launcher", "launcher", NULL);
        _exit(1);
    }
    close(ends[1]);
    struct greeting greeting;
    if (!protocol_receive(ends[0], &greeting, sizeof greeting) || greeting.error)
        expect(false, "the launcher starts");
    return ends[0];
}

static struct reply run(int launcher, char *rounds, char *company, char **events)
{
    char *paths[] = {"/init", "/", "/dev/null", "/dev/null", "/dev/null", NULL};
    char *arguments[] = {"load", rounds, company, NULL};
    struct request request = {{.cpu = -1}, {paths, arguments, NULL, events}};
    struct reply reply = {0};
    if (!request_send(launcher, &request) || !protocol_receive(launcher, &reply, sizeof reply) || reply.error ||
        reply.status)
        expect(false, "the load runs");
    printf("# %s: %.0f, counted %.0f%% of the time\n", events[0], reply.readings[0].value,
           reply.readings[0].running * 100);
    return reply;
}

static struct reading instructions(int launcher, char *rounds, char *company)
{
    return run(launcher, rounds, company, (char *[]){"instructions", NULL}).readings[0];
}

static bool is_near(struct reading reading, double truth, double tolerance)
{
    return reading.state == READING_COUNTED && reading.value > truth * (1 - tolerance) &&
           reading.value < truth * (1 + tolerance);
}

static void check_counting(int launcher)
{
    struct reply usual = run(launcher, MILLIONS_200, "alone", (char **)usual_events);
    expect(is_near(usual.readings[0], 200e6, 0.02), "cycles are counted: the emulator takes one an instruction");
    expect(is_near(usual.readings[1], 200e6, 0.02) && usual.readings[1].running == 1, "instructions are counted");
    expect(!usual.readings[1].user_only, "root counts the kernel too");
    expect(usual.readings[2].state == READING_REFUSED, "an event that the PMU lacks is refused, not zero");
    for (int i = 0; i < 3; i++)
        expect(is_near(instructions(launcher, MILLIONS_200, "alone"), 200e6, 0.02), "each run starts from zero");
    expect(is_near(instructions(launcher, MILLIONS_200, "family"), 600e6, 0.02), "threads and children count once");
}

static void check_multiplexing(int launcher)
{
    enum { CROWD = 18 }; /* for six counters */
    char *events[CROWD + 1] = {0};
    for (int i = 0; i < CROWD; i++)
        events[i] = "instructions";
    struct reply brief = run(launcher, "1", "alone", events);
    run(launcher, MILLIONS_200, "family", events);
    struct reply crowded = run(launcher, "500000000", "alone", events);
    int scaled = 0, starved = 0;
    for (int i = 0; i < CROWD; i++) {
        scaled += is_near(crowded.readings[i], 1000e6, 0.02) && crowded.readings[i].running < 0.5;
        starved += brief.readings[i].state == READING_NOT_COUNTED;
    }
    expect(scaled == CROWD, "multiplexed counters are scaled and marked, in a later run too");
    expect(starved > 0 && starved < CROWD, "a counter that gets no turn is not counted, not zero");
}

static void check_paranoid_levels(void)
{
    put(PARANOID, "2");
    int launcher = start_launcher(NOBODY);
    struct reading user = instructions(launcher, MILLIONS_200, "alone");
    expect(user.user_only && is_near(user, 200e6, 0.001), "at level 2, a user counts outside the kernel");
    put(PARANOID, "3");
    user = instructions(start_launcher(NOBODY), "1", "alone");
    expect(user.state == READING_REFUSED && user.error == EACCES, "at Debian's level 3, a user is refused");
}

/* The emulator has one kind of core, so sysfs is made to list two that the kernel does not know. */
static void check_hybrid(void)
{
    mount("tmpfs", DEVICES, "tmpfs", 0, NULL);
    mkdir(DEVICES "/cpu_core", 0755);
    mkdir(DEVICES "/cpu_atom", 0755);
    put(DEVICES "/cpu_core/cpus", "0");
    put(DEVICES "/cpu_atom/cpus", "1");
    put(DEVICES "/cpu_core/type", "100");
    put(DEVICES "/cpu_atom/type", "101");

    struct perf_event_attr whole = {0}, parts[CORE_KINDS_LIMIT];
    event_find("instructions", &whole);
    expect(event_split(&whole, parts) == 2 && (parts[0].config >> 32) + (parts[1].config >> 32) == 201,
           "a hybrid CPU gets an event for each kind of core");
    expect(is_near(instructions(start_launcher(0), MILLIONS_200, "alone"), 200e6, 0.02),
           "a kernel that ignores the kinds does not count twice");
}

int main(int argc, char **argv)
{
    if (argc == 3 && getpid() != 1)
        return load(argv[1], argv[2]);
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sysfs", "/sys", "sysfs", 0, NULL);
    mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);

    int launcher = start_launcher(0);
    check_counting(launcher);
    check_multiplexing(launcher);
    check_paranoid_levels();
    check_hybrid();
    puts(failures ? "FAILED" : "PASSED");
    fflush(stdout);
    return reboot(RB_POWER_OFF);
}
