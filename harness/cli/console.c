#include "harness/cli/console.h"

#include "compare/report/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_INTERVAL_SECONDS 0.2
#define LOG_INTERVAL_SECONDS 15
#define SECONDS_BEFORE_ESTIMATE 1

/* There is one stderr, and simulations report to it from several threads. */
static struct {
    GMutex lock;
    const char *phase;
    double phase_started, last_shown;
    bool terminal, line_drawn;
    unsigned lines_above;
} console;

void console_clear(void)
{
    g_mutex_lock(&console.lock);
    if (console.line_drawn)
        fputs("\r\033[K", stderr);
    if (console.lines_above)
        fprintf(stderr, "\033[%uA\033[J", console.lines_above);
    console.line_drawn = false;
    console.lines_above = 0;
    g_mutex_unlock(&console.lock);
}

bool console_is_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb");
}

/* Its last line would be a verdict on half of the evidence. */
void console_show_early(const char *table)
{
    enum { OWN_LINES = 3, USUAL_HEIGHT = 24 };
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    int count = MIN((int)g_strv_length(lines) - 2, (window.ws_row ? window.ws_row : USUAL_HEIGHT) - OWN_LINES);
    console_clear();
    fputs("\033[?7lThe counts are in; the times are still to come.\n", stderr);
    for (int i = 0; i < count; i++)
        fprintf(stderr, "%s\n", lines[i]);
    fputs("\033[?7h", stderr);
    console.lines_above = 1 + MAX(count, 0);
}

void console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_harmless_lines(message, "");
    console_clear();
    fprintf(stderr, PACKAGE ": %s", shown);
}

static char *progress_line(const char *phase, const char *subject, double done, unsigned total, double seconds)
{
    GString *line = g_string_new(phase);
    if (total)
        g_string_append_printf(line, " %u/%u", MIN((unsigned)done + 1, total), total);
    if (done > 0 && done < total && seconds >= SECONDS_BEFORE_ESTIMATE) {
        long left = seconds * (total - done) / done + 1;
        g_string_append_printf(line, ", about %ld:%02ld left", left / 60, left % 60);
    }
    g_autofree char *shown = text_harmless(subject ? subject : "");
    g_string_append_printf(line, ": %s", shown);
    return g_string_free(line, FALSE);
}

void console_progress(const char *phase, const char *subject, double done, unsigned total)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&console.lock);
    double now = g_get_monotonic_time() / (double)G_USEC_PER_SEC;
    bool new_phase = g_strcmp0(phase, console.phase) || !total;
    if (!console.phase) {
        console.last_shown = now;
        console.terminal = console_is_terminal();
    }
    if (new_phase)
        console.phase = phase, console.phase_started = now;
    else if (now - console.last_shown < TERMINAL_INTERVAL_SECONDS)
        return;

    if (!console.terminal && now - console.last_shown < LOG_INTERVAL_SECONDS)
        return;
    g_autofree char *line = progress_line(phase, subject, done, total, now - console.phase_started);
    /* Wrapping is turned off for the line, or a long name would leave rows behind. */
    fprintf(stderr, console.terminal ? "\r\033[K\033[?7l%s\033[?7h" : "%s\n", line);
    console.line_drawn = console.terminal;
    console.last_shown = now;
}
