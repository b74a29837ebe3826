#include "harness/process/ending.h"

#include "harness/process/secrets.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TAIL_BYTES 2048
#define TAIL_LINES 12

char *ending_describe(const struct launch *launch, const struct outcome *outcome)
{
    const char *signal_name = sigabbrev_np(outcome->code);
    switch (outcome->ending) {
    case ENDED_SIGNAL:
        if (!signal_name)
            return g_strdup_printf("was killed by signal %d", outcome->code);
        return g_strdup_printf("was killed by SIG%s (%s)", signal_name, sigdescr_np(outcome->code));
    case ENDED_TIMEOUT:
        return g_strdup_printf("was still running at its timeout of %g s", launch->timeout);
    case ENDED_OUTLIVED:
        return g_strdup_printf("left a child that still ran %g s later, so not all its work was measured",
                               launch->linger);
    default:
        return g_strdup_printf("exited with status %d", outcome->code);
    }
}

char *file_tail(const char *path, GTree *passed)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    size_t window = SECRET_BYTES_LIMIT + TAIL_BYTES;
    g_autofree char *bytes = g_malloc(window);
    off_t end = lseek(descriptor, 0, SEEK_END);
    ssize_t size = pread(descriptor, bytes, window, MAX(end - (off_t)window, 0));
    close(descriptor);

    g_autofree char *text = g_strchomp(secrets_mask_from(bytes, MAX(size, 0), MAX(size - TAIL_BYTES, 0), passed));
    const char *start = text + strlen(text);
    for (int lines = 0; start > text && (start[-1] != '\n' || ++lines < TAIL_LINES);)
        start--;
    return *start ? g_strdup(start) : NULL;
}
