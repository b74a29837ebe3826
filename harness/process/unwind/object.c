#include "harness/process/unwind/object.h"

#include "harness/process/unwind/debug_file.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Ours is the same as any other process's. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    int file = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (file >= 0 && write(file, image, image->e_shoff + image->e_shnum * image->e_shentsize) < 0) {
        close(file);
        return -1;
    }
    return file;
}

static int open_image(const char *path)
{
    if (g_str_equal(path, OBJECT_VDSO))
        return open_vdso();
    return path[0] == '/' && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static void read_segments(struct object *object)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(object->module, &bias);
    object->image = elf_rawfile(elf, &object->image_size);
    GElf_Phdr segment;
    for (int i = 0; object->image && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            g_array_append_val(object->segments, segment);
    object->unwind_table = unwind_table_read(elf);
}

struct object *object_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = debug_file_find};
    struct object *object = g_new(struct object, 1);
    *object = (struct object){
        .path = g_strdup(path),
        .session = dwfl_begin(&callbacks),
        .segments = g_array_new(false, false, sizeof(GElf_Phdr)),
        .names = g_string_chunk_new(4096),
    };
    int file = open_image(path);
    if (file < 0)
        return object;
    object->module = dwfl_report_elf(object->session, path, path, file, 0, true);
    dwfl_report_end(object->session, NULL, NULL);
    if (object->module)
        read_segments(object);
    else
        close(file);
    return object;
}

void object_free(struct object *object)
{
    dwfl_end(object->session);
    g_array_unref(object->segments);
    g_free(object->unwind_table.entries);
    if (object->symbols)
        g_array_unref(object->symbols);
    g_string_chunk_free(object->names);
    g_free(object->path);
    g_free(object);
}

uint64_t object_bias(const struct object *object, uint64_t start, uint64_t offset, uint64_t length)
{
    for (guint i = 0; i < object->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);
        bool overlaps = segment->p_offset < offset + length && offset < segment->p_offset + segment->p_filesz;
        if (overlaps && segment->p_flags & PF_X)
            return start - offset - (segment->p_vaddr - segment->p_offset);
    }
    return start - offset;
}

int64_t object_offset(const struct object *object, uint64_t address)
{
    for (guint i = 0; i < object->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);
        if (address - segment->p_vaddr < segment->p_filesz)
            return address - segment->p_vaddr + segment->p_offset;
    }
    return -1;
}

bool object_read(const struct object *object, uint64_t address, void *bytes, size_t size)
{
    int64_t offset = object_offset(object, address);
    if (offset < 0 || (uint64_t)offset + size > object->image_size)
        return false;
    memcpy(bytes, object->image + offset, size);
    return true;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    int longer = (int)strlen(b->name) - (int)strlen(a->name);
    return longer ? longer : strcmp(b->name, a->name);
}

const GArray *object_symbols(struct object *object)
{
    if (object->symbols)
        return object->symbols;
    object->symbols = g_array_new(false, false, sizeof(struct symbol));
    for (int i = 1, count = dwfl_module_getsymtab(object->module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(object->module, i, &entry, &address, NULL, NULL, NULL);
        int type = name && entry.st_shndx != SHN_UNDEF ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;
        if (!name || (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        const char *version = strchr(name, '@');
        struct symbol symbol = {version ? g_string_chunk_insert_len(object->names, name, version - name) : name,
                                address, entry.st_size, type == STT_GNU_IFUNC};
        g_array_append_val(object->symbols, symbol);
    }
    g_array_sort(object->symbols, compare_symbols);
    return object->symbols;
}

const void *item_at_or_below(const GArray *items, size_t offset, uint64_t address)
{
    size_t size = g_array_get_element_size((GArray *)items), low = 0, high = items->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (G_STRUCT_MEMBER(uint64_t, items->data + middle * size, offset) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? items->data + (low - 1) * size : NULL;
}

/* libdw's own search reads the whole table for each address. */
const char *object_function(struct object *object, uint64_t address)
{
    const struct symbol *below = item_at_or_below(object_symbols(object), offsetof(struct symbol, address), address);
    return below && address - below->address < below->size ? below->name : NULL;
}
