#include "harness/process/process_table.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_entry(DIR *folder, const char *name, struct process_entry *entry)
{
    char path[NAME_MAX + sizeof "/stat"], line[256] = "";
    snprintf(path, sizeof path, "%s/stat", name);
    int file = openat(dirfd(folder), path, O_RDONLY | O_CLOEXEC | O_UNWATCHED);
    if (file < 0)
        return false;
    ssize_t length = read(file, line, sizeof line - 1);
    close(file);

    /* "id (name) state parent group", where the name may hold any character. */
    char *rest = length > 0 ? strrchr(line, ')') : NULL;
    if (!rest)
        return false;
    entry->id = strtol(line, NULL, 10);
    entry->parent = strtol(rest + strlen(") S"), &rest, 10);
    entry->group = strtol(rest, NULL, 10);
    return true;
}

bool process_table_next(DIR *folder, struct process_entry *entry)
{
    for (struct dirent *item; (item = readdir(folder));)
        if (isdigit((unsigned char)item->d_name[0]) && read_entry(folder, item->d_name, entry))
            return true;
    return false;
}
