#include "harness/process/installation.h"

#include <glib.h>

char *installation_helper(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *relative = g_build_filename("../../libexec", PACKAGE, name, NULL);
    g_autofree char *beside = self ? g_canonicalize_filename(relative, self) : NULL;
    if (beside && g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    return g_build_filename(PKGLIBEXECDIR, name, NULL);
}
