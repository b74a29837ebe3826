#include "harness/tally/stacks/tree_file.h"

#include "harness/tally/stacks/code.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/holders.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/rows.h"
#include "harness/tally/stacks/scopes.h"
#include "harness/tally/stacks/units.h"
#include "harness/tally/stacks/writer.h"

#include "pub_tool_mallocfree.h"

/* Only what has a cost is written, each just before its first use. */
struct file {
    Bool *has_position, *has_context;
    Long *unit_runs;
    struct row summary;
};

static void start_line(const HChar *kind, UInt number)
{
    write_text(kind);
    write_number(number);
}

static void define_position(struct file *file, UInt number)
{
    if (file->has_position[number])
        return;
    file->has_position[number] = True;
    const struct position *position = position_get(number);
    if (position->kind == POSITION_CODE) {
        start_line("code", number);
        write_number(position->object);
        write_hexadecimal(position->address);
    } else if (position->kind == POSITION_SOURCE) {
        if (position->inlined_at)
            define_position(file, position->inlined_at);
        start_line("source", number);
        write_number(position->line);
        write_word(position->file);
        write_word(position->name);
        if (position->inlined_at)
            write_number(position->inlined_at);
    } else {
        start_line("label", number);
        write_word(position->name);
    }
    write_text("\n");
}

static void define_context(struct file *file, UInt number)
{
    const struct context *context = context_get(number);
    if (context->parent) {
        define_position(file, context->position);
        start_line("frame", number);
        write_number(context->parent);
        write_number(context->position);
    } else {
        start_line("root", number);
        for (const HChar *const *scope = scopes_of_root(number); *scope; scope++)
            write_word(*scope);
    }
    write_text("\n");
}

static void define_contexts(struct file *file, const struct count *counts)
{
    for (const struct count *count = counts; count->context; count++)
        for (UInt context = count->context; context && !file->has_context[context];
             context = context_get(context)->parent)
            file->has_context[context] = True;
    for (UInt context = 1; context < contexts_end(); context++)
        if (file->has_context[context])
            define_context(file, context);
}

static void define_unit(struct file *file, UInt number)
{
    UInt count;
    rows_add_unit(number, 1);
    const struct row *rows = rows_take(&count);
    for (UInt i = 0; i < count; i++)
        define_position(file, rows[i].position);
    for (UInt i = 0; i < count; i++) {
        start_line("unit", number);
        write_number(rows[i].position);
        row_write(&rows[i]);
        row_add(&file->summary, &rows[i], file->unit_runs[number]);
    }
}

static void define_units(struct file *file, const struct count *counts)
{
    for (const struct count *count = counts; count->context; count++)
        if (count->item & ITEM_IS_UNIT)
            file->unit_runs[count->item & ~ITEM_IS_UNIT] += count->amount;
    for (UInt unit = 1; unit < units_end(); unit++)
        if (file->unit_runs[unit])
            define_unit(file, unit);
}

static void write_costs(struct file *file, UInt context)
{
    UInt count;
    const struct row *rows = rows_take(&count);
    for (UInt i = 0; i < count; i++) {
        UInt stack = context, position = rows[i].position;
        rows_resolve(&stack, &position);
        define_position(file, position);
        start_line("cost", stack);
        write_number(position);
        row_write(&rows[i]);
        row_add(&file->summary, &rows[i], 1);
    }
}

/* Returns the first count of the next context. */
static const struct count *write_context(struct file *file, const struct count *count)
{
    UInt context = count->context;
    Bool has_runs = False;
    for (; count->context == context; count++) {
        if (!(count->item & ITEM_IS_UNIT)) {
            rows_add(count->item, count->amount);
            continue;
        }
        if (!has_runs)
            start_line("runs", context);
        has_runs = True;
        write_number(count->item & ~ITEM_IS_UNIT);
        write_number(count->amount);
    }
    write_text(has_runs ? "\n" : "");
    write_costs(file, context);
    return count;
}

static void write_header(void)
{
    write_text("stacks 1\nevents");
    for (UInt column = 0; column < COLUMN_COUNT; column++)
        if (column_name(column))
            write_word(column_name(column));
    write_text("\npeak");
    write_number(holders_peak());
    write_text("\n");
    for (UInt object = 1; code_object_path(object); object++) {
        start_line("object", object);
        write_word(code_object_path(object));
        write_text("\n");
    }
}

void tree_file_write(const struct count *counts)
{
    struct file file = {
        .has_position = VG_(calloc)("tally.file", positions_end(), sizeof *file.has_position),
        .has_context = VG_(calloc)("tally.file", contexts_end(), sizeof *file.has_context),
        .unit_runs = VG_(calloc)("tally.file", units_end(), sizeof *file.unit_runs),
    };
    write_header();
    define_contexts(&file, counts);
    define_units(&file, counts);
    while (counts->context)
        counts = write_context(&file, counts);
    write_text("summary");
    row_write(&file.summary);

    VG_(free)(file.has_position);
    VG_(free)(file.has_context);
    VG_(free)(file.unit_runs);
}
