#include "harness/tally/stacks/java_method.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/hotspot_layout.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"

enum { MAX_NAME = 1024, HAS_LINES = 1, LONG_STEP = 0xff };

struct known {
    Addr name, class_name; /* which tell it from a later one at the same address */
    struct java_method method;
};

UInt java_method_generation;

static struct table methods;

static Addr pool_entry(Addr pool, UWord index)
{
    return index ? hotspot_read(pool + hotspot_offset(POOL_SIZE) + index * sizeof(Addr), sizeof(Addr)) : 0;
}

/* Returns the end of the copy. */
static HChar *copy_symbol(HChar *text, Addr symbol)
{
    SizeT length = VG_MIN(hotspot_get(symbol, SYMBOL_LENGTH, 2), MAX_NAME);
    const HChar *bytes = symbol ? program_memory(symbol + hotspot_offset(SYMBOL_BYTES), length) : NULL;
    text = bytes ? (HChar *)VG_(memcpy)(text, bytes, length) + length : text;
    *text = '\0';
    return text;
}

static const HChar *name_of(const struct known *known)
{
    static HChar text[2 * MAX_NAME + 2];
    HChar *end = copy_symbol(text, known->class_name);
    /* The class of a lambda ends with its address, and before Java 21 with its number too. */
    HChar *lambda = VG_(strstr)(text, "$$Lambda"), *address = VG_(strstr)(text, "+0x");
    end = lambda ? lambda + sizeof "$$Lambda" - 1 : address ?: end;
    for (HChar *next = text; next < end; next++)
        *next = *next == '/' ? '.' : *next;
    *end++ = '.';
    return positions_text(text, copy_symbol(end, known->name) - text);
}

/* The folder of its package, and the file that its class names. */
static const HChar *file_of(const struct known *known, Addr pool)
{
    HChar text[2 * MAX_NAME + 1];
    UWord index =
        hotspot_get(pool, POOL_FILE_INDEX, 2) ?: hotspot_get(hotspot_get(pool, POOL_CLASS, 8), CLASS_FILE_INDEX, 2);
    copy_symbol(text, known->class_name);
    HChar *end = copy_symbol((HChar *)path_last_name(text), pool_entry(pool, index));
    return positions_text(text, index ? end - text : 0);
}

static Int unpack_signed(Addr *next)
{
    UInt value = hotspot_unpack(next);
    return (Int)(value >> 1) ^ -(Int)(value & 1);
}

/* The table follows the code. Each step moves on in the code and in the source, and a zero ends it. */
static void read_lines(struct java_method *method, const HChar *file, const HChar *name)
{
    Addr next = method->bytecodes + method->count;
    UInt index = 0, line = 0;
    for (UInt step; (step = hotspot_read(next++, 1));) {
        index += step == LONG_STEP ? (UInt)unpack_signed(&next) : step >> 3;
        line += step == LONG_STEP ? (UInt)unpack_signed(&next) : step & 7;
        if (index >= method->count)
            break;
        method->positions[index] = position_of_source(file, name, line, 0);
    }
}

static struct known *read_method(Addr constant_part, const struct known *wanted)
{
    UInt count = hotspot_get(constant_part, METHOD_CODE_SIZE, 2);
    struct known *known = VG_(calloc)("tally.java", 1, sizeof *known + (count + 1) * sizeof *known->method.positions);
    *known = *wanted;
    struct java_method *method = &known->method;
    method->count = count;
    const HChar *file = file_of(known, hotspot_get(constant_part, METHOD_POOL, 8)), *name = name_of(known);
    if (hotspot_get(constant_part, METHOD_FLAGS, 1) & HAS_LINES)
        read_lines(method, file, name);
    method->function = method->positions[0] = method->positions[0] ?: position_of_source(file, name, 0, 0);
    for (UInt i = 1; i < count; i++)
        method->positions[i] = method->positions[i] ?: method->positions[i - 1];
    return known;
}

const struct java_method *java_method_at(Addr address)
{
    Addr constant_part = hotspot_get(address, METHOD_CONSTANT_PART, 8),
         pool = hotspot_get(constant_part, METHOD_POOL, 8);
    struct known wanted = {pool_entry(pool, hotspot_get(constant_part, METHOD_NAME_INDEX, 2)),
                           hotspot_get(hotspot_get(pool, POOL_CLASS, 8), CLASS_NAME, 8),
                           .method.bytecodes = constant_part + hotspot_offset(METHOD_SIZE)};
    if (!address || !wanted.name || !wanted.class_name)
        return NULL;
    ULong *slot = table_at(&methods, address);
    struct known *known = (struct known *)*slot;
    if (!known || known->name != wanted.name || known->class_name != wanted.class_name ||
        known->method.bytecodes != wanted.method.bytecodes) {
        java_method_generation += known != NULL;
        VG_(free)(known);
        *slot = (Addr)(known = read_method(constant_part, &wanted));
    }
    return &known->method;
}
