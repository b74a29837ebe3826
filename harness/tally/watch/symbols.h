/* The code symbols of an ELF file. Valgrind's own reader also takes in all debug information, which is far slower. */
#pragma once

#include "pub_tool_basics.h"

enum symbol_kind { SYMBOL_CODE, SYMBOL_DATA, SYMBOL_SECTION, SYMBOL_UNWOUND };

struct symbol {
    const HChar *name;
    ULong offset;  /* in the file */
    Bool indirect; /* an IFUNC: the code only picks an implementation */
    Bool is_go;    /* and not C that is linked into a Go program */
    enum symbol_kind kind;
    Addr address; /* as linked */
    ULong size;
};

struct object_traits {
    Bool is_go;
    Bool is_loader; /* glibc's, whose malloc serves only itself */
};

/* Calls @visit for each symbol of each table, so twice for some. A file that is unreadable or no ELF file has none. */
struct object_traits symbols_read(const HChar *path, void (*visit)(const struct symbol *symbol, void *data),
                                  void *data);

/* Likewise, but also for the symbols and sections of data, for each section of code, and in order for each stretch of
 * code that can be unwound. Such a stretch has only an address and a size, and is a function or its cold part. */
struct object_traits symbols_read_all(const HChar *path, void (*visit)(const struct symbol *symbol, void *data),
                                      void *data);
