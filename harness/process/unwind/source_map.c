/* libdw's own searches need .debug_aranges, which Clang omits, and read a whole unit for each address. */
#include "harness/process/unwind/source_map.h"

#include "harness/process/unwind/die_names.h"

#include <dwarf.h>

#define NESTING_LIMIT 1000

/* A unit, a function or an inlined call. */
struct scope {
    Dwarf_Die die;
    struct scope *outer; /* of an inlined call */
    GArray *ranges;      /* of a unit's functions; read on demand */
};

struct range {
    uint64_t start;
    struct scope *scope;
};

struct source_map {
    struct object *object;
    Dwarf_Addr bias;
    GPtrArray *scopes;
    GArray *units; /* struct range */
    struct die_names *names;
};

static struct scope *add_scope(struct source_map *map, GArray *ranges, Dwarf_Die *die, struct scope *outer)
{
    struct scope *scope = g_memdup2(&(struct scope){.die = *die, .outer = outer}, sizeof *scope);
    g_ptr_array_add(map->scopes, scope);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        /* A linker leaves the code that it dropped at address 0. */
        if (start && start < end)
            g_array_append_vals(ranges, &(struct range){start, scope}, 1);
    return scope;
}

/* The sort is stable, so of scopes that start together the innermost comes last. */
static int by_start(const void *left, const void *right)
{
    const struct range *first = left, *second = right;
    return (first->start > second->start) - (first->start < second->start);
}

static struct scope *innermost_scope(const GArray *ranges, uint64_t address)
{
    const struct range *below = item_at_or_below(ranges, offsetof(struct range, start), address);
    struct scope *scope = below ? below->scope : NULL;
    while (scope && dwarf_haspc(&scope->die, address) != 1)
        scope = scope->outer;
    return scope;
}

static void add_functions(struct source_map *map, GArray *ranges, Dwarf_Die *parent, struct scope *outer, int depth)
{
    Dwarf_Die die;
    for (int missing = dwarf_child(parent, &die); !missing && depth < NESTING_LIMIT;
         missing = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges);
        bool is_function = has_code && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine);
        add_functions(map, ranges, &die,
                      is_function ? add_scope(map, ranges, &die, tag == DW_TAG_subprogram ? NULL : outer) : outer,
                      depth + 1);
    }
}

static void scope_free(void *data)
{
    struct scope *scope = data;
    g_clear_pointer(&scope->ranges, g_array_unref);
    g_free(scope);
}

struct source_map *source_map_open(const char *path)
{
    struct source_map *map = g_new(struct source_map, 1);
    *map = (struct source_map){object_open(path), 0, g_ptr_array_new_with_free_func(scope_free),
                               g_array_new(false, false, sizeof(struct range)), die_names_new()};
    Dwarf *dwarf = map->object->module ? dwfl_module_getdwarf(map->object->module, &map->bias) : NULL;
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_scope(map, map->units, &die, NULL);
    g_array_sort(map->units, by_start);
    return map;
}

void source_map_free(struct source_map *map)
{
    die_names_free(map->names);
    g_array_unref(map->units);
    g_ptr_array_unref(map->scopes);
    object_free(map->object);
    g_free(map);
}

static struct scope *function_at(struct source_map *map, struct scope *unit, uint64_t address)
{
    if (!unit->ranges) {
        uint8_t type;
        Dwarf_Die split;
        bool is_split = dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                        type == DW_UT_skeleton && split.addr;
        unit->ranges = g_array_new(false, false, sizeof(struct range));
        add_functions(map, unit->ranges, is_split ? &split : &unit->die, NULL, 0);
        g_array_sort(unit->ranges, by_start);
    }
    return innermost_scope(unit->ranges, address);
}

static struct site line_at(struct source_map *map, struct scope *unit, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number = 0;
    if (!line || dwarf_lineno(line, &number) != 0)
        return (struct site){0};
    return (struct site){.file = die_path(map->names, &unit->die, dwarf_linesrc(line, NULL, NULL)), .line = number};
}

static struct site call_of(struct source_map *map, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    return (struct site){.file = die_file(map->names, inlined, DW_AT_call_file), .line = line};
}

void source_map_find(struct source_map *map, uint64_t address, GArray *sites)
{
    guint first = sites->len;
    struct scope *unit = innermost_scope(map->units, address - map->bias);
    struct scope *scope = unit ? function_at(map, unit, address - map->bias) : NULL;
    struct site site = unit ? line_at(map, unit, address - map->bias) : (struct site){0};
    for (;; scope = scope->outer) {
        bool inlined = scope && scope->outer;
        site.inlined = inlined;
        site.function = inlined ? NULL : object_function(map->object, address);
        if (scope && !site.function)
            site.function = die_function(map->names, &scope->die);

        /* Optimisers leave stray lines of a header in its caller, and the reverse. */
        const char *home = scope ? die_file(map->names, &scope->die, DW_AT_decl_file) : NULL;
        if (home && (!site.file || is_system_source(home) != is_system_source(site.file))) {
            site.file = home;
            site.line = 0;
        }
        g_array_insert_val(sites, first, site);
        if (!inlined)
            return;
        site = call_of(map, &scope->die);
    }
}
