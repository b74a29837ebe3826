#include "harness/tally/stacks/callgrind_file.h"

#include "harness/tally/count/prices.h"
#include "harness/tally/stacks/code.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/rows.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/writer.h"

#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"

/* Functions and lines are source positions here. A function's has its object in the place of a line. */
struct named {
    UInt function, line;
};

/* The costs of a line, or of its calls of one function. */
struct entry {
    struct named place;
    UInt callee;
    Long calls;
    struct row costs;
};

/* The costs in a context of one function that runs in it, with its callees. */
struct share {
    struct share *next;
    UInt function;
    Long calls;
    struct row costs;
};

struct graph {
    struct named *names; /* for each position */
    struct table entries;
    struct share **shares; /* for each context */
    struct table aliases;
    struct row totals;
};

static const HChar *kept(const HChar *text)
{
    return positions_text(text, VG_(strlen)(text));
}

static const HChar *file_at(Addr address, UInt *line)
{
    const HChar *folder, *file;
    *line = 0;
    if (!VG_(get_filename_linenum)(VG_(current_DiEpoch)(), address, &file, &folder, line))
        return kept("???");
    HChar path[VG_(strlen)(folder) + VG_(strlen)(file) + 2];
    VG_(sprintf)(path, "%s%s%s", *file == '/' ? "" : folder, *folder && *file != '/' ? "/" : "", file);
    return kept(path);
}

static struct named name_code(const struct position *position)
{
    struct code_traits traits = code_at(position->loaded);
    Addr address = traits.object == position->object ? position->loaded : 0;
    const HChar *name;
    if (!address || !VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name))
        name = "???";
    /* A cold part is never called, so its costs have to be its function's. */
    const HChar *suffix = traits.is_cold ? VG_(strstr)(name, " [clone .cold]") ?: VG_(strstr)(name, ".cold") : NULL;
    name = positions_text(name, suffix ? (SizeT)(suffix - name) : VG_(strlen)(name));
    UInt line;
    const HChar *home = file_at(address ? traits.start : 0, &line), *file = file_at(address, &line);
    return (struct named){position_of_source(home, name, position->object, 0), position_of_source(file, NULL, line, 0)};
}

static struct named name_of(struct graph *graph, UInt number)
{
    struct named *named = &graph->names[number];
    const struct position *position = position_get(number);
    if (!named->function && position->kind == POSITION_CODE) {
        *named = name_code(position);
    } else if (!named->function) {
        const HChar *file = position->file && *position->file ? position->file : kept("???");
        *named = (struct named){position_of_source(file, position->name, 0, 0),
                                position_of_source(file, NULL, position->line, 0)};
    }
    return *named;
}

static struct entry *entry_of(struct graph *graph, struct named place, UInt callee)
{
    UInt identity[] = {place.function, place.line, callee};
    ULong *slot = table_at(&graph->entries, key_of_bytes(identity, sizeof identity));
    if (!*slot) {
        *slot = (Addr)VG_(malloc)("tally.entry", sizeof(struct entry));
        *(struct entry *)*slot = (struct entry){place, .callee = callee};
    }
    return (struct entry *)*slot;
}

static struct share *share_of(struct graph *graph, UInt context, UInt function)
{
    struct share *share = graph->shares[context];
    while (share && share->function != function)
        share = share->next;
    if (!share) {
        share = VG_(malloc)("tally.share", sizeof *share);
        *share = (struct share){graph->shares[context], .function = function};
        graph->shares[context] = share;
    }
    return share;
}

static void add_own_costs(struct graph *graph, UInt context)
{
    UInt count;
    const struct row *rows = rows_take(&count);
    for (UInt i = 0; i < count; i++) {
        UInt stack = context, position = rows[i].position;
        rows_resolve(&stack, &position);
        struct named place = name_of(graph, position);
        struct share *share = share_of(graph, stack, place.function);
        row_add(&entry_of(graph, place, 0)->costs, &rows[i], 1);
        row_add(&share->costs, &rows[i], 1);
        share->calls += rows[i].values[EVENT_CALLS];
    }
}

static void add_to_caller(struct graph *graph, UInt number)
{
    const struct context *context = context_get(number);
    for (struct share *share; (share = graph->shares[number]); VG_(free)(share)) {
        graph->shares[number] = share->next;
        if (!context->parent)
            continue;
        struct named place = name_of(graph, context->position);
        struct entry *call = entry_of(graph, place, share->function);
        call->calls += share->calls;
        row_add(&call->costs, &share->costs, 1);
        row_add(&share_of(graph, context->parent, place.function)->costs, &share->costs, 1);
    }
}

/* Callees first, so that only the shares of their callers are kept meanwhile. */
static void add_contexts(struct graph *graph, const struct count *counts)
{
    const struct count *end = counts;
    while (end->context)
        end++;
    for (UInt context = contexts_end() - 1; context > 0; context--) {
        for (; end > counts && end[-1].context == context; end--) {
            if (end[-1].item & ITEM_IS_UNIT)
                rows_add_unit(end[-1].item & ~ITEM_IS_UNIT, end[-1].amount);
            else
                rows_add(end[-1].item, end[-1].amount);
        }
        add_own_costs(graph, context);
        add_to_caller(graph, context);
    }
}

enum name_kind { OBJECTS, FILES, FUNCTIONS };

static void write_alias(struct graph *graph, const HChar *key, enum name_kind kind, const HChar *name)
{
    ULong *alias = table_at(&graph->aliases, (Addr)name << 2 | kind);
    Bool is_new = !*alias;
    if (is_new)
        *alias = graph->aliases.count;
    write_text(key);
    write_text("=(");
    write_digits(*alias);
    write_text(is_new ? ") " : ")");
    write_name(is_new ? name : "");
    write_text("\n");
}

static void write_function(struct graph *graph, UInt number, Bool is_callee)
{
    const struct position *function = position_get(number);
    write_alias(graph, is_callee ? "cob" : "ob", OBJECTS, function->line ? code_object_path(function->line) : "???");
    write_alias(graph, is_callee ? "cfi" : "fl", FILES, function->file);
    write_alias(graph, is_callee ? "cfn" : "fn", FUNCTIONS, function->name);
}

/* The format has no negative numbers. A call of unknown code is taken to have been made once. */
static void write_entry(struct graph *graph, struct entry *entry)
{
    entry->costs.values[COLUMN_WORK] = (entry->costs.values[COLUMN_WORK] + CYCLE / 2) / CYCLE;
    for (UInt column = 0; column < COLUMN_COUNT; column++)
        entry->costs.values[column] = VG_MAX(entry->costs.values[column], 0);
    if (entry->callee) {
        write_function(graph, entry->callee, True);
        write_text("calls=");
        write_digits(VG_MAX(entry->calls, 1));
        write_text(" 0\n");
    } else {
        row_add(&graph->totals, &entry->costs, 1);
    }
    write_digits(position_get(entry->place.line)->line);
    row_write(&entry->costs);
}

static Int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct entry *left = *(struct entry *const *)left_entry, *right = *(struct entry *const *)right_entry;
    if (left->place.function != right->place.function)
        return left->place.function - right->place.function;
    return left->place.line != right->place.line ? left->place.line - right->place.line : left->callee - right->callee;
}

static void write_entries(struct graph *graph)
{
    struct entry **entries = VG_(malloc)("tally.entries", (graph->entries.count + 1) * sizeof *entries);
    ULong count = 0;
    for (ULong i = 0; i < graph->entries.size; i++)
        if (graph->entries.entries[i].value)
            entries[count++] = (struct entry *)graph->entries.entries[i].value;
    VG_(ssort)(entries, count, sizeof *entries, compare_entries);

    UInt function = 0;
    const HChar *file = NULL;
    for (ULong i = 0; i < count; i++) {
        if (entries[i]->place.function != function) {
            function = entries[i]->place.function;
            file = position_get(function)->file;
            write_function(graph, function, False);
        }
        if (position_get(entries[i]->place.line)->file != file) {
            file = position_get(entries[i]->place.line)->file;
            write_alias(graph, "fi", FILES, file);
        }
        write_entry(graph, entries[i]);
        VG_(free)(entries[i]);
    }
    VG_(free)(entries);
}

static void write_header(void)
{
    write_text("# callgrind format\nversion: 1\ncreator: tally-" PACKAGE_VERSION "\npid:");
    write_number(VG_(getpid)());
    write_text("\ncmd: ");
    write_name(VG_(args_the_exename));
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++) {
        write_text(" ");
        write_name(*(HChar **)VG_(indexXA)(VG_(args_for_client), i));
    }
    write_text("\npositions: line\nevents:");
    for (UInt column = 0; column < COLUMN_COUNT; column++)
        if (column_name(column))
            write_word(column == COLUMN_WORK ? "est_cycles" : column_name(column));
    write_text("\n\n");
}

void callgrind_file_write(const struct count *counts)
{
    struct graph graph = {
        .names = VG_(calloc)("tally.names", positions_end(), sizeof *graph.names),
        .shares = VG_(calloc)("tally.shares", contexts_end(), sizeof *graph.shares),
    };
    add_contexts(&graph, counts);
    write_header();
    write_entries(&graph);
    write_text("totals:");
    row_write(&graph.totals);

    VG_(free)(graph.names);
    VG_(free)(graph.shares);
    table_clear(&graph.entries);
    table_clear(&graph.aliases);
}
