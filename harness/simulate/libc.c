#include "harness/simulate/libc.h"

#include "harness/process/elf_file.h"

#include <stdio.h>
#include <string.h>

#define BANNER " release version "

/* glibc lies beside its loader, and musl is its own. */
static char *find_libc(void)
{
    g_auto(elf_file) shell = {0};
    g_autofree char *loader = elf_file_read("/bin/sh", &shell) && shell.loader ? realpath(shell.loader, NULL) : NULL;
    g_autofree char *beside = loader ? g_canonicalize_filename("../libc.so.6", loader) : NULL;
    return beside && g_file_test(beside, G_FILE_TEST_EXISTS) ? g_steal_pointer(&beside) : g_steal_pointer(&loader);
}

static char *read_version(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    const char *banner = bytes ? memmem(bytes, g_mapped_file_get_length(file), BANNER, strlen(BANNER)) : NULL;
    unsigned major, minor;
    if (!banner || sscanf(banner, BANNER "%u.%u", &major, &minor) != 2)
        return g_path_get_basename(path);
    return g_strdup_printf("glibc %u.%u", major, minor);
}

/* A distribution's patches change the code and keep the version. */
char *libc_identity(void)
{
    g_autofree char *path = find_libc();
    g_auto(elf_file) file = {0};
    if (!path || !elf_file_read(path, &file))
        return g_strdup("unknown");
    g_autofree char *version = read_version(path);
    return g_strdup_printf("%s %.8s", version, file.build_id ? file.build_id : "");
}
