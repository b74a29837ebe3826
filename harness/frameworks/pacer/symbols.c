/* Finds the harness in the program's symbols, under both of Rust's manglings. The loader has accepted the file. */
#include "harness/frameworks/pacer/pacer.h"

#include <ctype.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Not on the heap, where their number would move the benchmark's own data. */
enum { MAX_RANGES = 1 << 16 };

static struct range {
    uintptr_t start, end;
    enum role role;
} ranges[MAX_RANGES];
static unsigned range_count;

/* iter, iter_batched and the like, which criterion never lets be inlined. */
static bool is_bencher_method(const char *name)
{
    const char *type = strstr(name, "Bencher"), *crate = type ? strstr(name, "criterion") : NULL;
    for (const char *at = crate && crate < type ? type : ""; (at = strstr(at, "iter")); at++)
        if (isdigit((unsigned char)at[-1]))
            return true;
    return false;
}

static enum role role_in_criterion(const char *name)
{
    if (is_bencher_method(name))
        return ROLE_BENCHER;
    const char *timer = strstr(name, "WallTime");
    return timer && strstr(timer, "Measurement") && (strstr(timer, "5start") || strstr(timer, "3end")) ? ROLE_TIMER
                                                                                                       : ROLE_NONE;
}

static bool read_table(const char *file, const ElfW(Shdr) * table, const char *names, enum harness harness)
{
    uintptr_t shift = getauxval(AT_ENTRY) - ((const ElfW(Ehdr) *)file)->e_entry;
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    bool found = false;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = names + symbols[i].st_name;
        if (ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC)
            continue;
        enum role role = harness == HARNESS_CRITERION       ? role_in_criterion(name)
                         : strstr(name, "7Instant7elapsed") ? ROLE_ELAPSED
                                                            : ROLE_NONE;
        found |= harness == HARNESS_CRITERION ? role == ROLE_BENCHER
                                              : strstr(name, "4test7console") || strstr(name, "4test9test_main");
        if (role && range_count < MAX_RANGES) {
            uintptr_t start = shift + symbols[i].st_value;
            ranges[range_count++] = (struct range){start, start + symbols[i].st_size, role};
        }
    }
    return found;
}

bool symbols_load(const char *program, enum harness harness)
{
    int descriptor = open(program, O_RDONLY | O_CLOEXEC);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    const ElfW(Ehdr) *header = (const void *)file;
    bool found = false, is_elf = size >= sizeof *header && !memcmp(file, ELFMAG, SELFMAG);
    const ElfW(Shdr) *sections = is_elf ? (const void *)(file + header->e_shoff) : NULL;
    for (unsigned i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB)
            found = read_table(file, &sections[i], file + sections[sections[i].sh_link].sh_offset, harness);
    munmap(file, size);
    return found;
}

enum role symbols_role_at(uintptr_t address)
{
    for (unsigned i = 0; i < range_count; i++)
        if (ranges[i].start < address && address <= ranges[i].end)
            return ranges[i].role;
    return ROLE_NONE;
}
