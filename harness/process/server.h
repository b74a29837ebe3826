/* A benchmark's server. Each run has its own, which is ready before the command starts and is ended after it. */
#pragma once

#include "harness/process/launcher.h"

#define SERVER_SHELL "/bin/sh"

/* Of the server, while the command ran. */
struct server_usage {
    int64_t cpu_ns, max_rss_bytes;
};

/* Copies of @words with @port in place of each ${PORT}, and of @environment with PORT set as well. */
char **server_fill_port(char **words, unsigned port);
char **server_environment(char **environment, unsigned port);

/* The arguments for SERVER_SHELL that start @server in the background, and then become @command unless that is NULL. */
char **server_script(char **server, char **command, unsigned port);

/* A port on loopback that nothing uses; 0 with @error if there is none. */
unsigned server_free_port(GError **error);

/* Waits until what @launcher has left running listens and has settled down, for @timeout seconds at most. */
bool server_await(const struct launcher *launcher, double timeout, GError **error);

/* All that it has used so far. */
struct server_usage server_usage(const struct launcher *launcher);
