#include "harness/tally/watch/symbols.h"

#include "pub_tool_vki.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_mallocfree.h"

#include <elf.h>

struct file {
    Int descriptor;
    ULong size;
    Elf64_Shdr *sections;
    UInt section_count;
    Bool is_go;
    Bool visits_all;
};

/* A copy of part of the file, with a NUL after it. NULL if the file does not have all of it. */
static void *read_part(const struct file *file, ULong offset, ULong size)
{
    if (offset > file->size || size > file->size - offset || size >= 0x7ffff000)
        return NULL;
    HChar *bytes = VG_(malloc)("tally.symbols", size + 1);
    bytes[size] = '\0';
    if (VG_(lseek)(file->descriptor, offset, VKI_SEEK_SET) >= 0 &&
        VG_(read)(file->descriptor, bytes, size) == (Int)size)
        return bytes;
    VG_(free)(bytes);
    return NULL;
}

static void *read_section(const struct file *file, UInt index)
{
    if (index >= file->section_count)
        return NULL;
    return read_part(file, file->sections[index].sh_offset, file->sections[index].sh_size);
}

static void visit_table(const struct file *file, UInt index, void (*visit)(const struct symbol *, void *), void *data)
{
    const Elf64_Shdr *table = &file->sections[index];
    Elf64_Sym *symbols = read_section(file, index);
    HChar *names = read_section(file, table->sh_link);
    for (ULong i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        UInt type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx >= file->section_count || symbol->st_name >= file->sections[table->sh_link].sh_size ||
            (type != STT_FUNC && type != STT_NOTYPE && type != STT_GNU_IFUNC && type != STT_OBJECT))
            continue;
        const Elf64_Shdr *section = &file->sections[symbol->st_shndx];
        ULong offset = symbol->st_value - section->sh_addr + section->sh_offset;
        const HChar *name = names + symbol->st_name;
        Bool is_code = section->sh_flags & SHF_EXECINSTR && type != STT_OBJECT;
        if (is_code || (file->visits_all && symbol->st_shndx != SHN_UNDEF))
            visit(&(struct symbol){name, offset, type == STT_GNU_IFUNC, file->is_go && VG_(strchr)(name, '.'),
                                   is_code ? SYMBOL_CODE : SYMBOL_DATA, symbol->st_value, symbol->st_size},
                  data);
    }
    VG_(free)(symbols);
    VG_(free)(names);
}

/* All linkers write this index with entries of two 32-bit offsets from its start, the first of which is the code's. */
static void visit_unwound(const struct file *file, UInt index, void (*visit)(const struct symbol *, void *), void *data)
{
    enum { USUAL_ENCODINGS = 0x3b031b01, HEADER_WORDS = 3 };
    const Elf64_Shdr *section = &file->sections[index];
    Int *words = read_section(file, index);
    ULong count = words ? section->sh_size / sizeof *words : 0;
    for (ULong i = HEADER_WORDS; i + 1 < count && words[0] == USUAL_ENCODINGS; i += 2) {
        ULong size = i + 3 < count ? (UInt)words[i + 2] - (UInt)words[i] : file->size;
        visit(&(struct symbol){"", .kind = SYMBOL_UNWOUND, section->sh_addr + words[i], size}, data);
    }
    VG_(free)(words);
}

/* Also tells a Go program by its sections. */
static void visit_sections(struct file *file, UInt names_index, void (*visit)(const struct symbol *, void *),
                           void *data)
{
    HChar *names = read_section(file, names_index);
    for (UInt i = 0; names && i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_name >= file->sections[names_index].sh_size)
            continue;
        const HChar *name = names + section->sh_name;
        file->is_go |= VG_STREQ(name, ".go.buildinfo") || VG_STREQ(name, ".gopclntab");
        if (file->visits_all && VG_STREQ(name, ".eh_frame_hdr"))
            visit_unwound(file, i, visit, data);
        enum symbol_kind kind = section->sh_flags & SHF_EXECINSTR ? SYMBOL_SECTION : SYMBOL_DATA;
        if (file->visits_all)
            visit(&(struct symbol){name, section->sh_offset, .kind = kind, section->sh_addr, section->sh_size}, data);
    }
    VG_(free)(names);
}

static Bool is_loader(const HChar *path)
{
    const HChar *name = VG_(strrchr)(path, '/');
    return name && (VG_STREQN(9, name, "/ld-linux") || VG_STREQN(6, name, "/ld-2."));
}

static struct object_traits read_symbols(const HChar *path, Bool all,
                                         void (*visit)(const struct symbol *symbol, void *data), void *data)
{
    struct object_traits traits = {.is_loader = is_loader(path)};
    struct file file = {.descriptor = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0), .visits_all = all};
    if (file.descriptor < 0)
        return traits;
    struct vg_stat status;
    if (VG_(fstat)(file.descriptor, &status) == 0)
        file.size = status.size;

    Elf64_Ehdr *header = read_part(&file, 0, sizeof *header);
    if (header && VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64)
        file.sections = read_part(&file, header->e_shoff, header->e_shnum * sizeof *file.sections);
    if (file.sections) {
        file.section_count = header->e_shnum;
        visit_sections(&file, header->e_shstrndx, visit, data);
        traits.is_go = file.is_go;
    }
    for (UInt i = 0; i < file.section_count; i++)
        if (file.sections[i].sh_type == SHT_SYMTAB || file.sections[i].sh_type == SHT_DYNSYM)
            visit_table(&file, i, visit, data);

    VG_(free)(file.sections);
    VG_(free)(header);
    VG_(close)(file.descriptor);
    return traits;
}

struct object_traits symbols_read(const HChar *path, void (*visit)(const struct symbol *symbol, void *data), void *data)
{
    return read_symbols(path, False, visit, data);
}

struct object_traits symbols_read_all(const HChar *path, void (*visit)(const struct symbol *symbol, void *data),
                                      void *data)
{
    return read_symbols(path, True, visit, data);
}
