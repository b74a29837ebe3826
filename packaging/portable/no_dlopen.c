/*
 * A static program must not load the machine's libraries, which need another glibc than its own. glibc would do so to
 * look up a user or to convert text, and libdw to ask a debuginfod server. Each goes on without.
 */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets these names. */
void *__wrap_dlopen(const char *name, int mode)
{
    (void)name;
    (void)mode;
    return NULL;
}

void *__wrap___libc_dlopen_mode(const char *name, int mode)
{
    return __wrap_dlopen(name, mode);
}
/* NOLINTEND(bugprone-reserved-identifier) */
