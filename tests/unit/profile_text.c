#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct profile *profile_from_bytes(const char *text, gssize length, enum profile_detail detail, GError **error)
{
    size_t size = length < 0 ? strlen(text) : (size_t)length;
    int descriptor = memfd_create("profile", MFD_CLOEXEC);
    cr_assert_eq(write(descriptor, text, size), (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    struct profile *result = profile_read(path, detail, error);
    close(descriptor);
    return result;
}

struct profile *profile_from_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    struct profile *result = profile_from_bytes(text, -1, PROFILE_LINES, &error);
    cr_assert(result, "%s in:\n%s", error->message, text);
    return result;
}
