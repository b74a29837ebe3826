#include "harness/simulate/profile_cache.h"

#include "harness/process/cache.h"
#include "parsers/model/digest.h"

#include <fcntl.h>
#include <sys/stat.h>

#define PART "profiles"
#define LIMIT_BYTES (512 << 20)

void profile_cache_keep(const char *name, const GString *files)
{
    g_autofree char *digest = strong_digest_of(files->str, files->len);
    g_autoptr(GString) content = g_string_append_len(g_string_new(digest), files->str, (gssize)files->len);
    if (content->len < LIMIT_BYTES / 4)
        cache_write(PART, name, content->str, content->len, LIMIT_BYTES);
}

GString *profile_cache_recall(const char *name)
{
    g_autofree char *folder = cache_folder(PART), *content = NULL;
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    gsize size;
    if (!path || !g_file_get_contents(path, &content, &size, NULL) || size <= STRONG_DIGEST_DIGITS)
        return NULL;
    g_autofree char *digest = strong_digest_of(content + STRONG_DIGEST_DIGITS, size - STRONG_DIGEST_DIGITS);
    if (!g_str_has_prefix(content, digest))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return g_string_new_len(content + STRONG_DIGEST_DIGITS, (gssize)(size - STRONG_DIGEST_DIGITS));
}
