#include "harness/cli/sink.h"

#include "harness/cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct sink {
    const char *path;
    char *file, *draft; /* NULL for a stream */
    FILE *stream;
    int failure; /* the first errno */
    sigset_t mask;
};

char *sink_file(const char *path)
{
    struct stat status;
    if (!path || g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
        (!stat(path, &status) && !S_ISREG(status.st_mode)))
        return NULL;
    char *real = realpath(path, NULL);
    g_autofree char *link = real ? NULL : g_file_read_link(path, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(absolute);
    return real ? real : link ? g_canonicalize_filename(link, folder) : g_strdup(path);
}

static FILE *open_draft(struct sink *sink)
{
    /* A signal that ended us now would leave the draft behind. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, &sink->mask);
    sink->draft = g_strconcat(sink->file, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(sink->draft, O_WRONLY | O_CLOEXEC, 0666);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static void check(struct sink *sink, bool succeeded)
{
    if (!succeeded && !sink->failure)
        sink->failure = errno;
}

struct sink *sink_open(const char *path)
{
    console_clear();
    struct sink *sink = g_new(struct sink, 1);
    *sink = (struct sink){.path = path, .file = sink_file(path)};
    sink->stream = sink->file ? open_draft(sink) : path ? fopen(path, "ae") : stdout;
    check(sink, sink->stream);
    return sink;
}

void sink_write(const char *text, size_t length, void *destination)
{
    struct sink *sink = destination;
    if (!sink->failure)
        check(sink, fwrite(text, 1, length, sink->stream) == length);
}

static void finish(struct sink *sink)
{
    check(sink, !fflush(sink->stream));
    /* A crash must not leave an empty file where there was a whole one. */
    if (sink->file && !access(sink->file, F_OK))
        check(sink, !fsync(fileno(sink->stream)));
    if (sink->path)
        check(sink, !fclose(sink->stream));
    if (sink->file && !sink->failure)
        check(sink, !rename(sink->draft, sink->file));
    if (sink->file && sink->failure)
        unlink(sink->draft);
}

bool sink_close(struct sink *sink, const char *rest, GError **error)
{
    sink_write(rest, strlen(rest), sink);
    if (sink->stream)
        finish(sink);
    if (sink->file)
        pthread_sigmask(SIG_SETMASK, &sink->mask, NULL);
    /* A reader such as head may stop early, and that must not change the verdict's exit status. */
    errno = sink->failure;
    bool written = !errno || errno == EPIPE ||
                   fail_errno(error, ERROR_MEASUREMENT, "cannot write %s", sink->path ? sink->path : "to stdout");
    g_free(sink->file);
    g_free(sink->draft);
    g_free(sink);
    return written;
}
