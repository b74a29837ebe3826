#include "harness/process/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static char *read_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    if (length <= 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", ((const guchar *)bytes)[i]);
    return g_string_free(text, FALSE);
}

static void read_segments(Elf *elf, struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            file->loadable_size += MIN(segment.p_memsz, (GElf_Xword)1 << 46);
        if (segment.p_type != PT_INTERP || file->loader)
            continue;
        Elf_Data *name = elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        file->loader = name ? g_strndup(name->d_buf, name->d_size) : NULL;
    }
}

bool elf_file_read(const char *path, struct elf_file *file)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if (is_elf) {
        read_segments(elf, file);
        file->build_id = read_build_id(elf);
    }
    elf_end(elf);
    close(descriptor);
    return is_elf;
}

void elf_file_clear(struct elf_file *file)
{
    g_free(file->loader);
    g_free(file->build_id);
}
