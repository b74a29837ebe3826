#include "harness/process/server.h"

#include "harness/process/descendants.h"
#include "harness/process/interrupt.h"
#include "parsers/suite/command_line.h"

#include <netinet/in.h>
#include <unistd.h>

#define LOOK_MICROSECONDS 5000
#define MOST_SETTLING_LOOKS 200

char **server_fill_port(char **words, unsigned port)
{
    g_autofree char *number = g_strdup_printf("%u", port);
    char **filled = g_new0(char *, g_strv_length(words) + 1);
    for (guint i = 0; words[i]; i++) {
        GString *word = g_string_new(words[i]);
        g_string_replace(word, "${" PORT_NAME "}", number, 0);
        filled[i] = g_string_free(word, FALSE);
    }
    return filled;
}

char **server_environment(char **environment, unsigned port)
{
    g_autofree char *number = g_strdup_printf("%u", port);
    return g_environ_setenv(server_fill_port(environment, port), PORT_NAME, number, TRUE);
}

char **server_script(char **server, char **command, unsigned port)
{
    g_auto(GStrv) words = server_fill_port(server, port);
    g_auto(GStrv) rest = server_fill_port(command ? command : (char *[]){NULL}, port);
    g_autofree char *line = command_join(words);
    g_autofree char *script = g_strconcat("exec ", line, " >/dev/null & exec \"$@\"", NULL);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, SERVER_SHELL, "-c", script, "sh", NULL);
    g_strv_builder_addv(arguments, (const char **)rest);
    return g_strv_builder_end(arguments);
}

unsigned server_free_port(GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&address, size) < 0 ||
        getsockname(probe, (struct sockaddr *)&address, &size) < 0)
        fail_errno(error, ERROR_MEASUREMENT, "cannot find a port for the server");
    if (probe >= 0)
        close(probe);
    return ntohs(address.sin_port);
}

struct server_usage server_usage(const struct launcher *launcher)
{
    g_autoptr(GArray) processes = launcher_kept(launcher);
    return (struct server_usage){descendants_cpu_time(processes), descendants_peak_memory(processes)};
}

/* Many servers go on starting up after they listen. */
static void await_rest(const struct launcher *launcher)
{
    int64_t before = -1, now = server_usage(launcher).cpu_ns;
    for (int looks = 0; now != before && looks < MOST_SETTLING_LOOKS; looks++) {
        g_usleep(LOOK_MICROSECONDS);
        before = now;
        now = server_usage(launcher).cpu_ns;
    }
}

bool server_await(const struct launcher *launcher, double timeout, GError **error)
{
    for (g_autoptr(GTimer) timer = g_timer_new(); interrupt_check(error); g_usleep(LOOK_MICROSECONDS)) {
        g_autoptr(GArray) processes = launcher_kept(launcher);
        if (!processes->len)
            return fail(error, ERROR_MEASUREMENT, "the server ended before it listened");
        if (descendants_listen(processes)) {
            await_rest(launcher);
            return true;
        }
        if (g_timer_elapsed(timer, NULL) > timeout)
            return fail(error, ERROR_MEASUREMENT, "the server did not listen within the timeout of %g s", timeout);
    }
    return false;
}
