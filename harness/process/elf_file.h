#ifndef HARNESS_PROCESS_ELF_FILE_H
#define HARNESS_PROCESS_ELF_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct elf_file {
    int64_t loadable_size;
    char *loader;   /* NULL for a static program or a library */
    char *build_id; /* in hexadecimal, or NULL */
};

typedef struct elf_file elf_file;

/* False if @path is not an ELF file. */
bool elf_file_read(const char *path, struct elf_file *file);

void elf_file_clear(struct elf_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(elf_file, elf_file_clear)

#endif
