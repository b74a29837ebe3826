/* The options, and the memory that all processes of a run share. */
#pragma once

#include "harness/tally/run/kernel.h"
#include "harness/tally/run/threads.h"

struct pin_options {
    Bool enabled, clock, entropy;
    Bool repeats_work; /* as a framework's loop does, which then looks as if it spun for any sleeper */
    Long clock_rate, cpus;
    Long server_port; /* or 0 without a server */
    Long sleep_limit; /* milliseconds, or 0 */
    const HChar *checkout;
    const HChar *seal;          /* "yes", "no" or a folder */
    const HChar *input;         /* the name that stdin was opened by, or NULL */
    const HChar *manifest;      /* a file to append to, or NULL */
    const HChar *inherited_run; /* "FD,TASK", from the image before exec */
};

enum { MAX_TASKS = 1 << 20, MAX_INODES = 1 << 22, INODE_BUCKETS = 1 << 16, MARK_BUCKETS = 1 << 14 };

/* What the run's first process sees as its parent and its process group come before it. */
enum { OUTER_PARENT, OUTER_GROUP, FIRST_TASK };

enum clock_family { DATE_CLOCKS, UPTIME_CLOCKS, CPU_CLOCKS, CLOCK_FAMILIES };

/* A process or a thread. All but real_id and is_thread are used for processes only. */
struct task {
    Int real_id;
    Bool is_thread;
    Bool holds_parent;        /* until exec, after vfork */
    Bool killed;              /* by the run, so that it ends in its next turn */
    Bool serves, is_counting; /* see schedule/server.h */
    Long next_timer;          /* or 0 */
    ULong entropy_drawn;
    Long cpu_time, children_cpu_time;
    Long pages;  /* see count/pages.h */
    UInt parent; /* the place of the process that made it, or 0 */
    UInt ledger; /* its place, counted from 1, while the process has one */
};

enum { MAX_LEDGERS = 1024, LEDGER_SIZE = 63 };

/* Where a process's descendants add up their counts; see watch/family.h. */
struct ledger {
    Bool is_taken;
    ULong values[LEDGER_SIZE];
    HChar regions[2048]; /* for the stacks: those that are open, each with its NUL, and then an empty one */
};

enum inode_place {
    PLACE_INHERITED, /* open when the run began */
    PLACE_SCRATCH,   /* in HOME, TMPDIR or /dev, or without a name */
    PLACE_CHECKOUT,
    PLACE_INSTALLED, /* in /usr, but not /usr/local */
    PLACE_OUTSIDE,
};

struct inode {
    ULong real_device, real_number;
    Long time; /* pinned nanoseconds since 1970: of the last change, if modified */
    UInt next;
    UInt original;    /* for a private copy: the record that stands for both; else 0 */
    Int unseen_links; /* how many more names the view has for it than the kernel counts */
    UShort mode;      /* if mode_set */
    UChar place;
    Bool modified, mode_set;
    Bool copied; /* a regular file or a folder, whose content is now in the seal */
    Bool noted;  /* in the manifest: its real time or, without the seal, its use */
};

struct mark {
    ULong hash;
    UInt next;
};

/* Of one protocol, in network order; 0 for a port that the program named itself. */
struct ports {
    UShort real[1 << 16], shown[1 << 16];
    UInt counts[2];
};

struct run {
    Long elapsed; /* the latest that the pinned clock has shown */
    ULong ticks;  /* the work of all processes */
    ULong ticks_at_expiry;
    ULong laps; /* see watch/stopwatch.h */
    Long real_start;
    struct {
        Long first;
        ULong count;
    } readings[CLOCK_FAMILIES];
    Bool knows_duration; /* some process has read one clock at two distinct times */

    HChar checkout[PATH_MAX], home[PATH_MAX], temporary[PATH_MAX];

    HChar seal[PATH_MAX]; /* its canonical folder, or "" */
    Bool owns_seal, stopped;
    Bool changed_files; /* until then, the view is that of the real files */

    UInt task_count, inode_count, mark_count, copy_count;
    UInt mark_buckets[MARK_BUCKETS];
    UInt inode_buckets[INODE_BUCKETS];
    Bool server_listens, server_is_ready;
    UInt inherited_count;
    ULong inherited[256]; /* hashes of the pipes and sockets that were open when the run began */
    struct ports ports[2];
    Long pages, peak_pages;
    UInt first_process_reports;
    struct schedule schedule;
    struct ledger ledgers[MAX_LEDGERS];
    struct task tasks[MAX_TASKS];
    struct inode inodes[MAX_INODES];
    struct mark marks[MAX_INODES];
};

extern struct pin_options pin_options;
extern struct run *run;
extern struct task *process;

/* Creates the run, or joins the one from before exec. */
void run_attach(void);
Bool run_is_new(void);

/* Makes @task this process, in this image and the next. */
void run_become(struct task *task);

/* Gives the next image the option that is @prefix and then @value, in place of an earlier one; or none, for NULL. */
void run_pass_option(const HChar *prefix, const HChar *value);

/* The seal's folder, which is open in every process. */
Int run_seal_fd(void);

/* Exits with a message if @result is minus errno. */
void run_require(Word result, const HChar *action);
