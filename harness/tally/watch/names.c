#include "harness/tally/watch/names.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

/* Valgrind's demangler for C++ and Rust, which its tool headers leave out. The result lasts until the next call. */
extern void VG_(demangle)(Bool cxx, Bool z_encoded, const HChar *symbol, const HChar **result);

enum { RUST_HASH_DIGITS = 16 };

static Bool is_word_character(HChar character)
{
    return VG_(isdigit)(character) || character == '_' ||
           (VG_(tolower)(character) >= 'a' && VG_(tolower)(character) <= 'z');
}

/* Mangling keeps identifiers as they are, so most symbols can be ruled out without demangling them. */
static Bool may_match(const HChar *symbol, const HChar *typed)
{
    SizeT length = 0;
    while (is_word_character(typed[length]))
        length++;
    if (VG_STREQN(length, typed, "std") || VG_STREQN(length, typed, "operator") || VG_(strchr)(typed, ' '))
        return True;
    for (; *symbol; symbol++)
        if (*symbol == *typed && VG_STREQN(length, symbol, typed))
            return True;
    return False;
}

/* Where a suffix such as ".isra.0" or "@VERSION" starts. Rust's older mangling has dots of its own, before its hash. */
static HChar *find_suffix(HChar *symbol)
{
    HChar *from = symbol;
    for (HChar *hash = symbol; (hash = VG_(strstr)(hash, "17h")); hash++)
        if (VG_(strspn)(hash + 3, "0123456789abcdef") == RUST_HASH_DIGITS && hash[3 + RUST_HASH_DIGITS] == 'E')
            from = hash;
    return from + VG_(strcspn)(from, ".@");
}

static void cut_ending(HChar *name, const HChar *ending)
{
    SizeT length = VG_(strlen)(name), size = VG_(strlen)(ending);
    if (length > size && VG_STREQ(name + length - size, ending))
        name[length - size] = '\0';
}

static void cut_rust_hash(HChar *name)
{
    HChar *last = VG_(strrchr)(name, ':');
    if (last && last > name && last[1] == 'h' && VG_(strspn)(last + 2, "0123456789abcdef") == RUST_HASH_DIGITS)
        last[-1] = '\0';
}

static void cut_all(HChar *name, const HChar *part)
{
    SizeT size = VG_(strlen)(part);
    for (HChar *found; (found = VG_(strstr)(name, part));)
        VG_(memmove)(found, found + size, VG_(strlen)(found + size) + 1);
}

/* The length of "operator<<" or "operator()" at @text; 0 for anything else. */
static SizeT operator_length(const HChar *text)
{
    SizeT length = sizeof "operator" - 1;
    if (!VG_STREQN(length, text, "operator"))
        return 0;
    return length + (VG_STREQN(2, text + length, "()") ? 2 : VG_(strspn)(text + length, "<>=-*[]"));
}

/* Removes each list that starts with one of @openers. Rust's "<Type as Trait>::" loses only its brackets. */
static void cut_lists(HChar *name, const HChar *openers, const HChar *closers)
{
    HChar *out = name;
    UInt depth = 0;
    for (const HChar *in = name + (*name == '<' && VG_(strchr)(openers, '<')); *in;) {
        SizeT kept = depth ? 0 : operator_length(in);
        if (!kept && VG_(strchr)(openers, *in))
            depth++;
        else if (!kept && VG_(strchr)(closers, *in))
            depth -= depth > 0;
        else if (!kept && !depth)
            kept = 1;
        VG_(memmove)(out, in, kept);
        out += kept;
        in += kept ? kept : 1;
    }
    *out = '\0';
    static const HChar *const leftovers[] = {" &&", " &", " volatile", " const", " ", "::"};
    for (UInt i = 0; i < sizeof leftovers / sizeof *leftovers; i++)
        cut_ending(name, leftovers[i]);
}

/* The name of a template function starts with its return type, and a conversion operator's ends with a type. */
static enum name_match compare_ends(const HChar *name, const HChar *typed)
{
    SizeT length = VG_(strlen)(name), size = VG_(strlen)(typed);
    if (length < size || !VG_STREQ(name + length - size, typed))
        return NAME_OTHER;
    const HChar *start = name + length - size, *operator_word = VG_(strstr)(name, "operator ");
    if (operator_word && operator_word < start)
        return NAME_OTHER;
    if (start == name || (start[-1] == ' ' && !VG_(strstr)(name, " thunk to ")))
        return NAME_SAME;
    return start[-1] == ':' ? NAME_SCOPED : NAME_OTHER;
}

/* Tries the name whole, then without parameters, then without template arguments. @name ends up bare. */
static enum name_match compare_demangled(HChar *name, const HChar *typed)
{
    if (VG_STREQ(name, typed))
        return NAME_SAME;
    cut_rust_hash(name);
    cut_all(name, "(anonymous namespace)::");
    if (compare_ends(name, typed) == NAME_SAME)
        return NAME_SAME;
    cut_ending(name, " const");
    if (compare_ends(name, typed) == NAME_SAME)
        return NAME_SAME;
    cut_lists(name, "([", ")]");
    if (compare_ends(name, typed) == NAME_SAME)
        return NAME_SAME;
    cut_lists(name, "<", ">");
    return compare_ends(name, typed);
}

enum name_match name_compare(const HChar *symbol, const HChar *typed, HChar **whole)
{
    if (VG_STREQ(symbol, typed))
        return NAME_SAME;
    if (!may_match(symbol, typed))
        return NAME_OTHER;

    /* Cold code is jumped to from inside its function, and a resolver runs only at load time. */
    HChar *original = VG_(strdup)("tally.name", symbol), *suffix = find_suffix(original);
    Bool is_entry = !VG_(strstr)(suffix, ".cold") && !VG_(strstr)(suffix, ".resolver");
    *suffix = '\0';
    const HChar *demangled;
    VG_(demangle)(True, False, original, &demangled);
    HChar *name = VG_(strdup)("tally.name", demangled);

    enum name_match match = NAME_OTHER;
    if (is_entry)
        match = VG_STREQ(original, typed) ? NAME_SAME : compare_demangled(name, typed);
    if (match == NAME_SCOPED) {
        const HChar *space = VG_(strrchr)(name, ' ');
        *whole = VG_(strdup)("tally.name", space && !VG_(strstr)(name, "operator ") ? space + 1 : name);
    }
    VG_(free)(name);
    VG_(free)(original);
    return match;
}

enum name_match name_compare_go(const HChar *symbol, const HChar *typed, HChar **whole)
{
    HChar *name = VG_(strdup)("tally.name", symbol);
    cut_ending(name, ".abi0");
    Bool is_same = VG_STREQ(name, typed) || VG_STREQ(symbol, typed);
    cut_lists(name, "[", "]");
    is_same |= VG_STREQ(name, typed);
    cut_all(name, "(*");
    cut_all(name, ")");
    is_same |= VG_STREQ(name, typed);

    const HChar *start = name + VG_(strlen)(name) - VG_MIN(VG_(strlen)(name), VG_(strlen)(typed));
    if (!is_same && start > name && VG_STREQ(start, typed) && VG_(strchr)("./", start[-1])) {
        *whole = name;
        return NAME_SCOPED;
    }
    VG_(free)(name);
    return is_same ? NAME_SAME : NAME_OTHER;
}
