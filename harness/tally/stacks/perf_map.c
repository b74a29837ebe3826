#include "harness/tally/stacks/perf_map.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/jit_dump.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"

enum { MAX_LINE = 8192, PAGE_BITS = 12, MAX_CODE_SIZE = 1 << 28 };

struct entry {
    struct entry *older;
    struct mapped_code code;
};

static Word map_descriptor = -1, dump_descriptor = -1;
static HChar line[MAX_LINE + 1];
static UInt length;

/* For each page, the code on it, newest first. */
static struct table pages;

static struct table loads;

static void add_to_page(ULong *slot, const struct mapped_code *code)
{
    for (struct entry **next = (struct entry **)slot, *old; (old = *next);) {
        if (old->code.start < code->end && code->start < old->code.end) {
            *next = old->older;
            VG_(free)(old);
        } else {
            next = &old->older;
        }
    }
    struct entry *entry = VG_(malloc)("tally.map", sizeof *entry);
    *entry = (struct entry){(struct entry *)*slot, *code};
    *slot = (Addr)entry;
}

/* Takes ":NUMBER" off the end of @text. */
static Long take_number(HChar *text)
{
    HChar *colon = VG_(strrchr)(text, ':'), *end;
    Long number = colon && VG_(isdigit)(colon[1]) ? VG_(strtoll10)(colon + 1, &end) : -1;
    if (number < 0 || *end)
        return -1;
    *colon = '\0';
    return number;
}

static HChar *decode_url(HChar *url)
{
    HChar *end = url;
    for (const HChar *next = url + sizeof "file://" - 1; *next; next++) {
        HChar digits[] = {next[1], next[1] ? next[2] : '\0', '\0'}, *after;
        Long byte = VG_(strtoll16)(digits, &after);
        Bool is_escape = *next == '%' && after == digits + 2 && byte > 0;
        *end++ = is_escape ? byte : *next;
        next += 2 * is_escape;
    }
    *end = '\0';
    return url;
}

static UInt position_of(const HChar *file, const HChar *name, Long number)
{
    return position_of_source(positions_text(file, VG_(strlen)(file)), positions_text(name, VG_(strlen)(name)),
                              VG_MAX(number, 0), 0);
}

/* V8 writes "TIER NAME SCRIPT:LINE:COLUMN", without a space after the tier's sign. Both may hold spaces. */
static UInt position_of_script(HChar *text)
{
    static const HChar *const script_starts[] = {" file://", " /", " "};
    text += *text && VG_(strchr)("~^+*", *text);
    text += *text == '\'';
    Long column = take_number(text), number = take_number(text);
    HChar *script = NULL;
    for (UInt i = 0; !script && i < LENGTH(script_starts); i++)
        script = VG_(strstr)(text, script_starts[i]);
    if (script)
        *script++ = '\0';
    if (script && starts_with(script, "file://"))
        decode_url(script);
    return position_of(script ?: "", *text ? text : "(anonymous)", number < 0 ? column : number);
}

static Bool has_prefix(const HChar *name, const HChar *const *prefixes)
{
    while (*prefixes && !starts_with(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static void take_line(void)
{
    static const HChar *const scripts[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:", NULL};
    static const HChar *const helpers[] = {"Builtin:", "BytecodeHandler:", "Stub:", "Handler:", NULL};
    HChar *end, *name;
    Addr start = VG_(strtoull16)(line, &end);
    SizeT size = VG_(strtoull16)(end, &name);
    if (end == line || *name++ != ' ' || !size || size > MAX_CODE_SIZE || start + size < start)
        return;
    struct mapped_code code = {start, start + size, .is_runtime = has_prefix(name, helpers)};
    /* For code that V8 has not optimised, its lines are by offsets in the bytecode. */
    const HChar *tier = VG_(strchr)(name, ':');
    ULong key = dump_descriptor >= 0 ? jit_dump_key(&loads, start, size) : 0;
    code.lines = has_prefix(name, scripts) && (tier[1] == '*' || tier[1] == '+') ? key : 0;
    code.position =
        has_prefix(name, scripts) ? position_of_script(VG_(strchr)(name, ':') + 1) : position_of("", name, 0);
    for (Addr page = start >> PAGE_BITS; page <= (code.end - 1) >> PAGE_BITS; page++)
        add_to_page(table_at(&pages, page + 1), &code);
}

static void take_bytes(const HChar *bytes, SizeT size)
{
    for (SizeT i = 0; i < size; i++) {
        if (bytes[i] != '\n') {
            line[length] = bytes[i];
            length += length < MAX_LINE;
            continue;
        }
        line[length] = '\0';
        length = 0;
        take_line();
    }
}

static Bool is_named(const HChar *path, const HChar *prefix, const HChar *extension)
{
    const HChar *name = path ? path_last_name(path) : "", *suffix = VG_(strrchr)(name, '.');
    return starts_with(name, prefix) && suffix && VG_STREQ(suffix, extension);
}

void perf_map_note_call(UWord number, const UWord *arguments, Word result)
{
    if (result < 0)
        return;
    Int descriptor = arguments[0];
    if (number == __NR_openat && (arguments[2] & O_ACCMODE) != O_RDONLY) {
        const HChar *path = program_string(arguments[1]);
        map_descriptor = is_named(path, "perf-", ".map") ? result : map_descriptor;
        dump_descriptor = is_named(path, "jit-", ".dump") ? result : dump_descriptor;
    } else if (number == __NR_write && descriptor == map_descriptor) {
        take_bytes((const HChar *)arguments[1], result);
    } else if (number == __NR_write && descriptor == dump_descriptor) {
        jit_dump_take((const UChar *)arguments[1], result);
    } else if (number == __NR_close) {
        map_descriptor = descriptor == map_descriptor ? -1 : map_descriptor;
        dump_descriptor = descriptor == dump_descriptor ? -1 : dump_descriptor;
    }
}

Bool perf_map_find(Addr address, struct mapped_code *code)
{
    const struct entry *entry = (struct entry *)table_get(&pages, (address >> PAGE_BITS) + 1);
    while (entry && (address < entry->code.start || address >= entry->code.end))
        entry = entry->older;
    if (entry)
        *code = entry->code;
    return entry != NULL;
}
