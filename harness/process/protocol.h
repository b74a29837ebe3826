/* What benchgrind and its launcher say to each other over a socket. Both come from one build. Free of GLib. */
#pragma once

#include "harness/process/events/counters.h"

#include <sys/resource.h>

/* The launcher's first message. */
struct greeting {
    int error;        /* 0 if it is ready, else an errno */
    char action[508]; /* what failed */
};

enum { PATH_PROGRAM, PATH_DIRECTORY, PATH_INPUT, PATH_OUTPUT, PATH_ERRORS, PATH_COUNT };
enum { LIST_PATHS, LIST_ARGUMENTS, LIST_ENVIRONMENT, LIST_EVENTS, LIST_COUNT };

/* A run of a series starts without a request only so soon after the first. */
#define SERIES_NS 10000000

struct settings {
    double linger;
    int cpu;
    unsigned series; /* see struct launch */
    bool fixed_limits;
    bool steady;
};

struct request {
    struct settings settings;
    char **lists[LIST_COUNT]; /* each ends with NULL */
};

/* The steps that use a path have that path's number. */
enum step { STEP_PIN = PATH_COUNT, STEP_FORK };

struct usage {
    int64_t user_ns, sys_ns, max_rss_bytes, faults, switches;
};

struct reply {
    int error; /* an errno, if the command did not start */
    int step;  /* then, what failed */
    int status;
    bool children_left; /* the launcher then takes no more requests, and ends when they do */
    bool randomised;
    bool has_next; /* the reply of the next run of its series follows, without a request */
    int64_t wall_ns;
    struct usage usage;
    struct reading readings[COUNTERS_LIMIT]; /* one for each event of the request */
};

/* Both move all of @size bytes, and return false if the other end is gone. */
bool protocol_send(int socket, const void *data, size_t size);
bool protocol_receive(int socket, void *data, size_t size);

bool request_send(int socket, const struct request *request);

/* One block, to be released with free(). NULL if the other end is gone. */
struct request *request_receive(int socket);
