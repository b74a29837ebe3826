/* The code symbols of an ELF file. Valgrind's own reader also takes in all debug information, which is far slower. */
#pragma once

#include "pub_tool_basics.h"

struct symbol {
    const HChar *name;
    ULong offset;  /* in the file */
    Bool indirect; /* an IFUNC: the code only picks an implementation */
    Bool is_go;    /* and not C that is linked into a Go program */
};

struct object_traits {
    Bool is_go;
    Bool is_loader; /* glibc's, whose malloc serves only itself */
};

/* Calls @visit for each symbol of each table, so twice for some. A file that is unreadable or no ELF file has none. */
struct object_traits symbols_read(const HChar *path, void (*visit)(const struct symbol *symbol, void *data),
                                  void *data);
