#include "parsers/model/digest.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DIGEST_DIGITS 16

GChecksum *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

void digest_add(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? "+" : "-"), 1);
    if (text)
        g_checksum_update(digest, (const guchar *)text, strlen(text) + 1);
}

char *digest_finish(GChecksum *digest)
{
    return g_strndup(g_checksum_get_string(digest), DIGEST_DIGITS);
}

char *digest_of_text(const char *text)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, text);
    return digest_finish(digest);
}

char *digest_of_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    /* Outputs can be large and come from no adversary; MD5 is GLib's fastest. */
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    guchar block[1 << 16];
    ssize_t size;
    while ((size = read(descriptor, block, sizeof block)) > 0)
        g_checksum_update(digest, block, size);
    close(descriptor);
    return size ? NULL : digest_finish(digest);
}

char *strong_digest_finish(GChecksum *digest)
{
    return g_strndup(g_checksum_get_string(digest), STRONG_DIGEST_DIGITS);
}

char *strong_digest_of(const char *bytes, size_t size)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_checksum_update(digest, (const guchar *)bytes, (gssize)size);
    return strong_digest_finish(digest);
}
