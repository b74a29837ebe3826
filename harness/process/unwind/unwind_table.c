#include "harness/process/unwind/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* The start of .eh_frame_hdr, in the only form that linkers write. The entries follow. */
struct header {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    uint32_t pointer, count;
};

static bool copy_linkers_table(Elf *elf, struct unwind_table *table)
{
    size_t size;
    const char *image = elf_rawfile(elf, &size);
    GElf_Phdr segment = {0};
    for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
        if (!image || !gelf_getphdr(elf, i, &segment))
            return false;

    struct header header;
    if (segment.p_offset > size || size - segment.p_offset < sizeof header)
        return false;
    memcpy(&header, image + segment.p_offset, sizeof header);
    size_t start = segment.p_offset + sizeof header, length = header.count * sizeof *table->entries;
    if (header.pointer_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) || header.count_encoding != DW_EH_PE_udata4 ||
        header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || length > size - start)
        return false;
    *table = (struct unwind_table){segment.p_vaddr, g_memdup2(image + start, length), header.count};
    return true;
}

static Elf_Data *find_rules(Elf *elf, uint64_t *address)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            !g_strcmp0(elf_strptr(elf, names, header.sh_name), ".eh_frame")) {
            *address = header.sh_addr;
            return elf_rawdata(section, NULL);
        }
    }
    return NULL;
}

static int compare_entries(const void *left, const void *right)
{
    const struct unwind_entry *a = left, *b = right;
    return (a->code > b->code) - (a->code < b->code);
}

/*
 * GCC links static programs without a table. This takes each address to be 32 bits and relative to its own place, as
 * compilers write them; libunwind checks a rule's range before it uses it.
 */
static void build_table(Elf *elf, struct unwind_table *table)
{
    Elf_Data *rules = find_rules(elf, &table->base);
    if (!rules)
        return;
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    GArray *entries = g_array_new(false, false, sizeof(struct unwind_entry));
    Dwarf_CFI_Entry rule;
    for (Dwarf_Off offset = 0, next; dwarf_next_cfi(identity, rules, true, offset, &next, &rule) == 0; offset = next) {
        uint32_t distance;
        if (dwarf_cfi_cie_p(&rule) || rule.fde.end - rule.fde.start < (ptrdiff_t)sizeof distance)
            continue;
        memcpy(&distance, rule.fde.start, sizeof distance);
        struct unwind_entry entry = {rule.fde.start - (const uint8_t *)rules->d_buf + distance, offset};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    table->count = entries->len;
    table->entries = (struct unwind_entry *)g_array_free(entries, false);
}

struct unwind_table unwind_table_read(Elf *elf)
{
    struct unwind_table table = {0};
    if (!copy_linkers_table(elf, &table))
        build_table(elf, &table);
    return table;
}
