#include "harness/tally/report.h"

#include "harness/tally/count/costs.h"
#include "harness/tally/count/objects.h"
#include "harness/tally/count/options.h"
#include "harness/tally/pin.h"
#include "harness/tally/watch/watch.h"

#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcbase.h"

struct body {
    VgFile *file;
    const struct place *previous;
};

/* The format has no escapes, and a line break in a name or an argument would start a record. */
static void write_text(VgFile *file, const HChar *prefix, const HChar *text, const HChar *suffix)
{
    if (!VG_(strpbrk)(text, "\r\n")) {
        VG_(fprintf)(file, "%s%s%s", prefix, text, suffix);
        return;
    }
    VG_(fprintf)(file, "%s", prefix);
    for (; *text; text++)
        VG_(fprintf)(file, "%c", *text == '\n' || *text == '\r' ? ' ' : *text);
    VG_(fprintf)(file, "%s", suffix);
}

static void write_caches(VgFile *file)
{
    static const HChar *const names[CACHE_COUNT] = {"I1", "D1", "LL"};
    for (enum cache_level level = 0; level < CACHE_COUNT; level++) {
        const struct geometry *cache = &options.geometries[level];
        VG_(fprintf)(file, "desc: %s cache:         %u B, %u B, ", names[level], cache->size, cache->line_size);
        if (cache->ways == 1)
            VG_(fprintf)(file, "direct-mapped\n");
        else
            VG_(fprintf)(file, "%u-way associative\n", cache->ways);
    }
}

static void write_description(const HChar *line, void *file)
{
    VG_(fprintf)(file, "%s", line);
}

static void write_header(VgFile *file, ULong instructions)
{
    if (options.simulate_caches)
        write_caches(file);
    for (Word i = 0; objects_path(i); i++)
        write_text(file, "desc: object: ", objects_path(i), "\n");
    pin_describe(instructions, write_description, file);
    watch_describe(file);

    write_text(file, "cmd: ", VG_(args_the_exename), "");
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        write_text(file, " ", *(HChar **)VG_(indexXA)(VG_(args_for_client), i), "");

    VG_(fprintf)(file, "\nevents:");
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (costs_event_name(event))
            VG_(fprintf)(file, " %s", costs_event_name(event));
    VG_(fprintf)(file, "\n");
}

static void write_counts(VgFile *file, const ULong counts[EVENT_COUNT])
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (costs_event_name(event))
            VG_(fprintf)(file, " %llu", counts[event]);
    VG_(fprintf)(file, "\n");
}

static void write_place(const struct place *place, const ULong counts[EVENT_COUNT], void *data)
{
    static const ULong nothing[EVENT_COUNT];
    struct body *body = data;
    if (options.detail != DETAIL_TOTALS && VG_(memcmp)(counts, nothing, sizeof nothing) == 0)
        return;

    Bool new_file = !body->previous || body->previous->file != place->file;
    if (new_file)
        write_text(body->file, "fl=", place->file, "\n");
    if (new_file || body->previous->function != place->function)
        write_text(body->file, "fn=", place->function, "\n");
    VG_(fprintf)(body->file, "%u", place->line);
    write_counts(body->file, counts);
    body->previous = place;
}

static void add_to_totals(const struct place *place, const ULong counts[EVENT_COUNT], void *data)
{
    (void)place;
    ULong *totals = data;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        totals[event] += counts[event];
}

void report_write(VgFile *file)
{
    ULong totals[EVENT_COUNT] = {0};
    costs_visit(add_to_totals, totals);

    write_header(file, totals[EVENT_IR]);
    costs_visit(write_place, &(struct body){.file = file});
    VG_(fprintf)(file, "summary:");
    write_counts(file, totals);
}

void report_log_totals(void)
{
    ULong totals[EVENT_COUNT] = {0};
    costs_visit(add_to_totals, totals);
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (costs_event_name(event))
            VG_(umsg)("%-4s %'19llu\n", costs_event_name(event), totals[event]);
}
