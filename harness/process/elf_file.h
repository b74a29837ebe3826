#pragma once

#include "parsers/model/idioms.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct elf_file {
    int64_t loadable_size;
    char *loader;   /* NULL for a static program or a library */
    char *build_id; /* in hexadecimal, or NULL */
};

/* False if @path is not an ELF file. */
bool elf_file_read(const char *path, struct elf_file *file);

void elf_file_clear(struct elf_file *file);
DEFINE_AUTO(elf_file)
