#include "harness/measure/layout.h"

#include "harness/process/environment.h"
#include "harness/simulate/facts.h"
#include "harness/simulate/places.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

/*
 * Caches go by physical addresses, and a file keeps its pages for as long as the kernel holds it. Having it read again
 * changes nothing that its owner could see.
 */
static void reload(const char *path)
{
    char buffer[1 << 16];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    if (!fdatasync(fd) && !posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED))
        while (read(fd, buffer, sizeof buffer) > 0)
            continue;
    close(fd);
}

/* What lies outside the checkout is the same for both sides, unless it is the program itself. */
static void reload_code(const struct trial *trial)
{
    g_autofree char *named = trial->stage->program ? stage_real_path(trial->stage, trial->stage->program) : NULL;
    g_autofree char *program = named ? realpath(named, NULL) : NULL;
    if (program && !path_is_distributed(program))
        reload(program);
    if (!trial->result->manifest)
        return;
    g_autoptr(places) places = places_new(trial->stage);
    fields_foreach (node, trial->result->manifest->inside) {
        g_autofree char *path = facts_have(field_value(node), 'p') ? places_path(places, field_key(node)) : NULL;
        if (path && g_strcmp0(path, program) != 0)
            reload(path);
    }
}

void layout_vary(struct trial *trial, double share, bool afresh)
{
    struct stage *stage = trial->stage;
    g_autofree char *padding = isnan(share) ? NULL : environment_padding(share);
    stage->environment = padding ? g_environ_setenv(stage->environment, PADDING_VARIABLE, padding, true)
                                 : g_environ_unsetenv(stage->environment, PADDING_VARIABLE);
    if (afresh)
        reload_code(trial);
}
