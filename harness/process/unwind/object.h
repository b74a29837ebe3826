/* A program or library that a run mapped: its bytes, unwind table and symbols. Addresses are the file's own. */
#pragma once

#include "harness/process/unwind/unwind_table.h"
#include "parsers/model/idioms.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/* How the kernel names the code that it maps into every process. */
#define OBJECT_VDSO "[vdso]"

struct symbol {
    const char *name; /* without its version */
    uint64_t address, size;
    bool is_resolver; /* it only chooses the real function when the program loads */
};

struct object {
    char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it is no ELF file, as generated code is not */
    const char *image;
    size_t image_size;
    GArray *segments; /* GElf_Phdr: those that are loaded */
    struct unwind_table unwind_table;
    GArray *symbols;
    GStringChunk *names;
};

/* Never fails: what cannot be read has no segments and no symbols. */
struct object *object_open(const char *path);
void object_free(struct object *object);
DEFINE_AUTOPTR(object)

/* What to add to the file's addresses, given where a stretch of its code was mapped. */
uint64_t object_bias(const struct object *object, uint64_t start, uint64_t offset, uint64_t length);

/* Where @address lies in the file, or -1. */
int64_t object_offset(const struct object *object, uint64_t address);

bool object_read(const struct object *object, uint64_t address, void *bytes, size_t size);

/* struct symbol: the functions, by address; of those at one address, the plainest name comes last. Loads them once. */
const GArray *object_symbols(struct object *object);

/* The last of @items whose uint64_t at @offset is at most @address; NULL if there is none. They are sorted by it. */
const void *item_at_or_below(const GArray *items, size_t offset, uint64_t address);

/* The function at @address, or NULL. */
const char *object_function(struct object *object, uint64_t address);
