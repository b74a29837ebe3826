#include "harness/process/unwind/address_space.h"

#include <libunwind.h>

/* libunwind reads an unwind table as the process's memory. Ours appear here, where no process has any. */
#define TABLE_ADDRESS ((unw_word_t)3 << (sizeof(unw_word_t) * 8 - 2))

/* libunwind exports the search of .eh_frame_hdr for remote unwinders, but declares it in no public header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table, unw_proc_info_t *procedure,
                        int need_unwind_info, void *data);

struct mapping {
    uint64_t start, length, bias;
    struct object *object;
};

struct address_space {
    GArray *mappings;          /* a later one hides an earlier */
    unw_addr_space_t unwinder; /* made at the first sample, since most short processes get none */
};

/* One walk. libunwind hands it to each accessor. */
struct walk {
    const struct address_space *space;
    const struct stack *stack;
    const struct mapping *current; /* whose tables are being read */
    bool missed;                   /* the last step wanted memory that we lack */
};

static const struct mapping *find_mapping(const struct address_space *space, uint64_t address)
{
    for (guint i = space->mappings->len; i-- > 0;) {
        const struct mapping *mapping = &g_array_index(space->mappings, struct mapping, i);
        if (address - mapping->start < mapping->length)
            return mapping;
    }
    return NULL;
}

static int find_procedure(unw_addr_space_t unwinder, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *data)
{
    struct walk *walk = data;
    const struct mapping *mapping = walk->current = find_mapping(walk->space, address);
    if (!mapping || !mapping->object->unwind_table.count)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = mapping->start,
        .end_ip = mapping->start + mapping->length,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti.segbase = mapping->object->unwind_table.base + mapping->bias,
        .u.rti.table_data = TABLE_ADDRESS,
        .u.rti.table_len = mapping->object->unwind_table.count * sizeof(struct unwind_entry) / sizeof(unw_word_t),
    };
    return search_unwind_table(unwinder, address, &table, procedure, need_unwind_info, data);
}

static bool read_table(const struct mapping *mapping, uint64_t offset, unw_word_t *value)
{
    const struct unwind_table *table = mapping ? &mapping->object->unwind_table : NULL;
    if (!table || offset > UINT32_MAX || offset + sizeof *value > table->count * sizeof *table->entries)
        return false;
    memcpy(value, (const char *)table->entries + offset, sizeof *value);
    return true;
}

static bool read_mapping(const struct mapping *mapping, uint64_t address, unw_word_t *value)
{
    return mapping && object_read(mapping->object, address - mapping->bias, value, sizeof *value);
}

static int access_memory(unw_addr_space_t unwinder G_GNUC_UNUSED, unw_word_t address, unw_word_t *value, int write,
                         void *data)
{
    struct walk *walk = data;
    uint64_t word;
    if (write)
        return -UNW_EINVAL;
    if (walk->stack->read_word(walk->stack->source, address, &word)) {
        *value = word;
        return 0;
    }
    if (read_table(walk->current, address - TABLE_ADDRESS, value) || read_mapping(walk->current, address, value) ||
        read_mapping(find_mapping(walk->space, address), address, value))
        return 0;
    walk->missed = true;
    return -UNW_EINVAL;
}

static int access_register(unw_addr_space_t unwinder G_GNUC_UNUSED, unw_regnum_t number, unw_word_t *value, int write,
                           void *data)
{
    const struct stack *stack = ((struct walk *)data)->stack;
    uint64_t word;
    if (write || !stack->read_register(stack->source, number, &word))
        return -UNW_EBADREG;
    *value = word;
    return 0;
}

static void release_procedure(unw_addr_space_t unwinder G_GNUC_UNUSED, unw_proc_info_t *procedure G_GNUC_UNUSED,
                              void *data G_GNUC_UNUSED)
{
}

static int find_dynamic_procedures(unw_addr_space_t unwinder G_GNUC_UNUSED, unw_word_t *list G_GNUC_UNUSED,
                                   void *data G_GNUC_UNUSED)
{
    return -UNW_ENOINFO;
}

static unw_addr_space_t make_unwinder(void)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_dynamic_procedures,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    unw_addr_space_t unwinder = unw_create_addr_space(&accessors, 0);
    unw_set_caching_policy(unwinder, UNW_CACHE_GLOBAL);
    return unwinder;
}

struct address_space *address_space_new(const struct address_space *parent)
{
    struct address_space *space = g_new0(struct address_space, 1);
    space->mappings = parent ? g_array_copy(parent->mappings) : g_array_new(false, false, sizeof(struct mapping));
    return space;
}

void address_space_free(struct address_space *space)
{
    g_clear_pointer(&space->unwinder, unw_destroy_addr_space);
    g_array_unref(space->mappings);
    g_free(space);
}

void address_space_map(struct address_space *space, struct object *object, uint64_t start, uint64_t length,
                       uint64_t offset)
{
    struct mapping mapping = {start, length, object_bias(object, start, offset, length), object};

    /* A compiler at run time maps the same pages again and again. */
    for (guint i = space->mappings->len; i-- > 0;) {
        const struct mapping *old = &g_array_index(space->mappings, struct mapping, i);
        if (old->start >= mapping.start && old->start + old->length <= mapping.start + mapping.length)
            g_array_remove_index(space->mappings, i);
    }
    g_array_append_val(space->mappings, mapping);
    if (object->module)
        g_clear_pointer(&space->unwinder, unw_destroy_addr_space);
}

static bool append_frame(const struct address_space *space, uint64_t address, bool even_unmapped, GArray *frames)
{
    const struct mapping *mapping = find_mapping(space, address);
    struct frame frame = {mapping ? mapping->object : NULL, address - (mapping ? mapping->bias : 0)};
    if (mapping || even_unmapped)
        g_array_append_val(frames, frame);
    return mapping;
}

bool address_space_unwind(struct address_space *space, const struct stack *stack, guint limit, GArray *frames)
{
    uint64_t innermost = 0;
    stack->read_register(stack->source, UNW_REG_IP, &innermost);
    append_frame(space, innermost, true, frames);

    if (!space->unwinder)
        space->unwinder = make_unwinder();
    struct walk walk = {.space = space, .stack = stack};
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, space->unwinder, &walk) < 0)
        return false;
    for (guint depth = 1; depth < limit; depth++) {
        walk.missed = false;
        int step = unw_step(&cursor);
        if (step <= 0)
            return step == 0 && !walk.missed;
        unw_word_t address;
        if (unw_get_reg(&cursor, UNW_REG_IP, &address) < 0)
            return false;
        /* A return address lies after the call, perhaps in the next line or function. */
        bool interrupted = unw_is_signal_frame(&cursor) > 0;
        if (!append_frame(space, interrupted ? address : address - 1, false, frames))
            return false;
    }
    return false;
}
