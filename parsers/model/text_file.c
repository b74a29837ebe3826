#include "parsers/model/text_file.h"

#include <stdio.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool read_limited(const char *path, size_t limit, GString *text, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    struct stat status;
    if (!file || fstat(fileno(file), &status))
        return fail_errno(error, ERROR_INPUT, "cannot read %s", path);

    /* Pipes and devices have no size to go by. */
    char block[1 << 16];
    for (size_t size; MAX(text->len, (size_t)status.st_size) <= limit; g_string_append_len(text, block, size))
        if (!(size = fread(block, 1, sizeof block, file)))
            return !ferror(file) || fail_errno(error, ERROR_INPUT, "cannot read %s", path);
    return fail(error, ERROR_INPUT, "%s is larger than the limit of %zu MiB", path, limit >> 20);
}

char *text_file_read(const char *path, size_t limit, size_t *length, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_limited(path, limit, text, error))
        return NULL;
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, sizeof BYTE_ORDER_MARK - 1);
    *length = text->len;
    return g_string_free(g_steal_pointer(&text), FALSE);
}
