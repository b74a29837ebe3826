#include "harness/tally/stacks/python_code.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"

/* Offsets in a build with the GIL. Without it, the header of each object is longer. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    TYPE_NAME = 24,
    TYPE_BASIC_SIZE = 32,
    BYTES_DATA = 32,
    STRING_STATE = 32,
    CODE_FILE = 112,
    CODE_NAME = 128,
    CODE_LINES = 136,
    LONGER_HEADER = 16,
};

enum { MAX_NAME = 4096, MAX_INSTRUCTIONS = 1 << 26 };

static const struct layout {
    UInt frame_code, frame_caller, code_first_line, ascii_data, compact_data;
} layout_of_3_11 = {32, 48, 72, 48, 72}, later_layout = {0, 8, 68, 40, 56}, *layout;

static Addr code_type, code_type_name;
static SizeT header, code_size, kind_shift;

/* What tells a code object from a later one at the same address. */
struct identity {
    Addr file, name, lines;
    ULong length_and_line;
};

struct known {
    struct identity identity;
    struct python_code code;
};

static struct table known_code;

static Addr word_at(Addr address)
{
    const Addr *word = program_memory(address, sizeof *word);
    return word ? *word : 0;
}

static Addr field(Addr object, SizeT offset)
{
    return *(const Addr *)(object + header + offset);
}

Bool python_code_start(const struct code_traits *traits)
{
    const Addr *landmarks = traits->landmarks;
    if (!landmarks[PYTHON_VERSION] || !landmarks[PYTHON_CODE_TYPE])
        return False;
    UInt version = word_at(landmarks[PYTHON_VERSION] + traits->bias) >> 16;
    layout = version == 0x30b ? &layout_of_3_11 : &later_layout;
    Addr type = landmarks[PYTHON_CODE_TYPE] + traits->bias;
    /* There the first word is a thread's id, which is none for a static type. */
    header = version >= 0x30d && !word_at(type) ? LONGER_HEADER : 0;
    kind_shift = header && version >= 0x30e ? 8 : 2;
    code_type = type;
    code_type_name = word_at(type + header + TYPE_NAME);
    code_size = word_at(type + header + TYPE_BASIC_SIZE);
    return version >= 0x30b && code_size > header + CODE_LINES;
}

static HChar *put_character(HChar *end, UInt character)
{
    /* Python keeps a byte of a path that is not UTF-8 as a lone surrogate. */
    UInt more = character < 0x80 || character >> 7 == 0xdc80 >> 7 ? 0
                : character < 0x800                               ? 1
                : character < 0x10000                             ? 2
                                                                  : 3;
    *end++ = more ? 0xff80 >> more | character >> 6 * more : character;
    while (more--)
        *end++ = 0x80 | (character >> 6 * more & 0x3f);
    return end;
}

static const HChar *text_of(Addr string)
{
    static HChar text[4 * MAX_NAME];
    if (!program_memory(string, header + layout->ascii_data))
        return "";
    UInt state = field(string, STRING_STATE) >> kind_shift, width = state & 7;
    Bool is_compact = state >> 3 & 1, is_ascii = state >> 4 & 1;
    SizeT length = VG_MIN(field(string, OBJECT_LENGTH), MAX_NAME);
    const void *data =
        program_memory(string + header + (is_ascii ? layout->ascii_data : layout->compact_data), length * width);
    if (!is_compact || !data || (width != 1 && width != 2 && width != 4))
        return "";
    HChar *end = text;
    for (SizeT i = 0; i < length; i++)
        end = put_character(end, width == 1   ? ((const UChar *)data)[i]
                                 : width == 2 ? ((const UShort *)data)[i]
                                              : ((const UInt *)data)[i]);
    return positions_text(text, end - text);
}

/* Six bits to a byte, lowest first, and the sign in the lowest of all. */
static Int signed_number(const UChar *bytes, const UChar *end)
{
    UInt value = 0;
    for (UInt shift = 0; bytes < end && shift < 32; shift += 6) {
        value |= (*bytes & 63U) << shift;
        if (!(*bytes++ & 64))
            break;
    }
    return value & 1 ? -(Int)(value >> 1) : (Int)(value >> 1);
}

/* Each entry of the table starts with a byte that has its top bit set, its form, and how many instructions it covers.
 */
static void read_lines(struct python_code *code, Addr table, Int line)
{
    enum { FIRST_ONE_LINE = 10, WITHOUT_COLUMNS = 13, NO_LINE = 15 };
    const struct position function = *position_get(code->function);
    SizeT size = word_at(table + header + OBJECT_LENGTH), done = 0;
    const UChar *bytes = program_memory(table + header + BYTES_DATA, size);
    for (SizeT i = 0; bytes && i < size; i++) {
        UInt form = bytes[i] >> 3 & 15;
        if (!(bytes[i] & 128))
            continue;
        if (form >= FIRST_ONE_LINE && form != NO_LINE)
            line += form < WITHOUT_COLUMNS ? (Int)form - FIRST_ONE_LINE : signed_number(bytes + i + 1, bytes + size);
        UInt position = form == NO_LINE || line <= 0 ? 0 : position_of_source(function.file, function.name, line, 0);
        for (UInt left = (bytes[i] & 7) + 1; left && done < code->count; left--)
            code->positions[done++] = position;
    }
}

static struct identity identity_of_code(Addr object)
{
    return (struct identity){field(object, CODE_FILE), field(object, CODE_NAME), field(object, CODE_LINES),
                             key_of_pair(field(object, OBJECT_LENGTH), field(object, layout->code_first_line))};
}

static Bool is_same(const struct identity *left, const struct identity *right)
{
    return left->file == right->file && left->name == right->name && left->lines == right->lines &&
           left->length_and_line == right->length_and_line;
}

static struct known *read_code(Addr object, struct identity identity)
{
    SizeT count = VG_MIN(identity.length_and_line >> 32, MAX_INSTRUCTIONS);
    UInt line = identity.length_and_line;
    struct known *known = VG_(calloc)("tally.python", 1, sizeof *known + count * sizeof *known->code.positions);
    known->identity = identity;
    known->code = (struct python_code){object + code_size, count,
                                       position_of_source(text_of(identity.file), text_of(identity.name), line, 0)};
    if (known->code.function != position_of_rest)
        read_lines(&known->code, identity.lines, line);
    return known;
}

/* A program that embeds Python may hold the copy of the type that is in use. */
static Bool is_code_type(Addr type)
{
    if (type == code_type)
        return True;
    Addr name = word_at(type + header + TYPE_NAME);
    if (!name || name != code_type_name)
        return False;
    code_type = type;
    return True;
}

const struct python_code *python_code_of(Addr frame)
{
    /* Since 3.14, the lowest bits of a reference say how it is counted. */
    Addr object = word_at(frame + layout->frame_code) & ~(Addr)3;
    if (!program_memory(object, code_size) || !is_code_type(field(object, OBJECT_TYPE)))
        return NULL;
    struct identity identity = identity_of_code(object);
    ULong *slot = table_at(&known_code, object);
    struct known *known = (struct known *)*slot;
    if (!known || !is_same(&known->identity, &identity)) {
        VG_(free)(known);
        *slot = (Addr)(known = read_code(object, identity));
    }
    return &known->code;
}

Addr python_caller_of(Addr frame)
{
    return word_at(frame + layout->frame_caller);
}

Addr python_instruction_of(Addr frame)
{
    return word_at(frame + PYTHON_INSTRUCTION_FIELD);
}
