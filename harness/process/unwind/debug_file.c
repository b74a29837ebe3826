#include "harness/process/unwind/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

/* A stale debug file would put wrong names on addresses. */
static int open_if_matching(const char *path, const unsigned char *id, int length)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const void *its_id;
    bool matches = elf && dwelf_elf_gnu_build_id(elf, &its_id) == length && memcmp(id, its_id, length) == 0;
    elf_end(elf);
    if (matches)
        return file;
    close(file);
    return -1;
}

int debug_file_find(Dwfl_Module *module, void **data G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                    Dwarf_Addr base G_GNUC_UNUSED, const char *file, const char *link, GElf_Word checksum,
                    char **found G_GNUC_UNUSED)
{
    const unsigned char *id;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &id, &address);
    /* A link without a checksum asks for the part that dwz split off, which libdw finds by itself. */
    if (length <= 0 || (link && !checksum))
        return -1;

    g_autoptr(GString) installed = g_string_new("/usr/lib/debug/.build-id/");
    for (int i = 0; i < length; i++)
        g_string_append_printf(installed, i ? "%02x" : "%02x/", id[i]);
    int descriptor = open_if_matching(g_string_append(installed, ".debug")->str, id, length);
    if (descriptor >= 0 || !file || !link)
        return descriptor;
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *beside = g_build_filename(folder, link, NULL);
    return open_if_matching(beside, id, length);
}
