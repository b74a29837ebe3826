/* An index from code addresses to their unwind rules in .eh_frame, in the form that libunwind searches. */
#pragma once

#include <gelf.h>

/* Both are relative to the table's base. */
struct unwind_entry {
    int32_t code, rules;
};

struct unwind_table {
    uint64_t base;
    struct unwind_entry *entries; /* sorted; to be released with g_free() */
    size_t count;
};

/* Empty if the file has no rules. */
struct unwind_table unwind_table_read(Elf *elf);
