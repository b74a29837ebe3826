#include "parsers/profile/stacks.h"

#include "parsers/profile/reader.h"
#include "parsers/profile/stacks_sum.h"

#include <string.h>

#define STACKS_VERSION 1
#define PEAK_LEAD "\npeak "
#define WAKER_LABEL "waits for"

/* What one run of a unit costs at one position. */
struct part {
    struct position position;
    int64_t costs[];
};

enum table { OBJECTS, POSITIONS, STACKS, UNITS, TABLES };

/* Of one file, but for the sum. */
struct reader {
    const struct stacks_request *request;
    struct stacks_sum *sum;
    char *events; /* as the first file has them */
    guint event_count;
    const char *next; /* in the line */
    bool malformed, closed;
    GHashTable *tables[TABLES];
    int64_t totals[PROFILE_EVENT_LIMIT];
    int64_t highest_peak; /* of all files */
    int void_column;      /* or -1 */
};

static bool has_word(const struct reader *reader)
{
    return *reader->next == ' ' && !reader->malformed;
}

static int64_t read_number(struct reader *reader, guint base)
{
    char *end = (char *)reader->next;
    bool present = has_word(reader) && (g_ascii_isxdigit(end[1]) || end[1] == '-');
    int64_t number = present ? (int64_t)strtoull(reader->next, &end, (int)base) : 0;
    reader->malformed |= end == reader->next;
    reader->next = end;
    return number;
}

/* NULL for an empty text. */
static char *read_text(struct reader *reader)
{
    reader->malformed |= !has_word(reader);
    if (reader->malformed)
        return NULL;
    const char *start = reader->next + 1;
    reader->next = start + strcspn(start, " \n");
    reader->malformed = reader->next == start;
    return *start == '-' && reader->next == start + 1 ? NULL : g_uri_unescape_segment(start, reader->next, NULL);
}

static void *read_id(struct reader *reader)
{
    return GSIZE_TO_POINTER(read_number(reader, 10));
}

static void *read_reference(struct reader *reader, enum table table)
{
    void *value = NULL;
    reader->malformed |= !g_hash_table_lookup_extended(reader->tables[table], read_id(reader), NULL, &value);
    return value;
}

static void read_costs(struct reader *reader, int64_t *costs)
{
    for (guint event = 0; event < reader->event_count; event++)
        costs[event] = has_word(reader) ? read_number(reader, 10) : 0;
    if (reader->void_column >= 0)
        costs[reader->void_column] = 0;
}

static void read_object(struct reader *reader)
{
    void *id = read_id(reader);
    g_hash_table_insert(reader->tables[OBJECTS], id, read_text(reader));
}

/* @outer, which may be NULL, is where the first of @sites is inlined. */
static void define_position(struct reader *reader, void *id, const struct position *outer, const struct site *sites,
                            guint count)
{
    struct position position = stacks_sum_position(reader->sum, outer, sites, count);
    g_hash_table_insert(reader->tables[POSITIONS], id, g_memdup2(&position, sizeof position));
}

static void read_code(struct reader *reader)
{
    void *id = read_id(reader);
    const char *object = read_reference(reader, OBJECTS);
    uint64_t address = read_number(reader, 16);
    g_autoptr(GArray) sites = g_array_new(false, true, sizeof(struct site));
    if (object)
        reader->request->name_code(object, address, sites, reader->request->data);
    g_array_set_size(sites, MAX(sites->len, 1));
    items_foreach (struct site, site, sites)
        site->object = object;
    define_position(reader, id, NULL, (struct site *)sites->data, sites->len);
}

/* Every script has a "<module>" or an "(anonymous)", and every package an "__init__.py" or an "index.js". */
static char *script_function(const char *name, const char *file)
{
    if (!name || !file || !strchr("<(", *name))
        return g_strdup(name);
    const char *slash = strrchr(file, '/');
    bool is_package = slash && (g_str_has_prefix(slash, "/__init__.") || g_str_has_prefix(slash, "/index."));
    slash = is_package ? memrchr(file, '/', slash - file) : slash;
    return g_strconcat(name, " of ", slash ? slash + 1 : file, NULL);
}

static void read_source(struct reader *reader)
{
    void *id = read_id(reader);
    guint line = read_number(reader, 10);
    g_autofree char *file = read_text(reader);
    g_autofree char *spelled = read_text(reader), *function = script_function(spelled, file);
    const struct position *outer = has_word(reader) ? read_reference(reader, POSITIONS) : NULL;
    struct site site = {
        .file = file, .function = function, .line = line, .kind = SITE_SCRIPT, .inlined = outer != NULL};
    define_position(reader, id, outer, &site, 1);
}

static void read_label(struct reader *reader)
{
    void *id = read_id(reader);
    g_autofree char *text = read_text(reader), *name = g_strconcat("[", text ? text : "", "]", NULL);
    enum site_kind kind = g_strcmp0(text, WAKER_LABEL) == 0 ? SITE_WAKING : SITE_KERNEL;
    define_position(reader, id, NULL, &(struct site){.function = name, .kind = kind}, 1);
}

static void read_root(struct reader *reader)
{
    void *id = read_id(reader);
    struct target *targets = stacks_sum_root(reader->sum, SCOPE_WHOLE, NULL);
    while (has_word(reader)) {
        g_autofree char *scope = read_text(reader);
        targets = scope ? stacks_sum_root(reader->sum, scope, targets) : targets;
    }
    g_hash_table_insert(reader->tables[STACKS], id, targets);
}

static void read_frame(struct reader *reader)
{
    void *id = read_id(reader);
    const struct target *stack = read_reference(reader, STACKS);
    const struct position *position = read_reference(reader, POSITIONS);
    if (!reader->malformed)
        g_hash_table_insert(reader->tables[STACKS], id, stacks_sum_frame(reader->sum, stack, *position));
}

static void add(struct reader *reader, const struct target *stack, struct position position, const int64_t *costs,
                int64_t times)
{
    stacks_sum_add(reader->sum, stack, position, costs, times);
    for (guint event = 0; event < reader->event_count; event++)
        cost_add_times(&reader->totals[event], costs[event], times);
}

static void read_cost(struct reader *reader)
{
    const struct target *stack = read_reference(reader, STACKS);
    const struct position *position = read_reference(reader, POSITIONS);
    int64_t costs[PROFILE_EVENT_LIMIT];
    read_costs(reader, costs);
    if (!reader->malformed)
        add(reader, stack, *position, costs, 1);
}

static struct part *part_at(const struct reader *reader, GPtrArray *parts, struct position position)
{
    array_foreach (struct part *part, parts)
        if (part->position.sites == position.sites && part->position.piece == position.piece)
            return part;
    struct part *part = g_malloc0(sizeof *part + reader->event_count * sizeof *part->costs);
    part->position = position;
    g_ptr_array_add(parts, part);
    return part;
}

static void read_unit(struct reader *reader)
{
    void *id = read_id(reader);
    const struct position *position = read_reference(reader, POSITIONS);
    int64_t costs[PROFILE_EVENT_LIMIT];
    read_costs(reader, costs);
    if (reader->malformed)
        return;
    if (!g_hash_table_contains(reader->tables[UNITS], id))
        g_hash_table_insert(reader->tables[UNITS], id, g_ptr_array_new_with_free_func(g_free));
    costs_add(part_at(reader, g_hash_table_lookup(reader->tables[UNITS], id), *position)->costs, costs,
              reader->event_count);
}

static void read_runs(struct reader *reader)
{
    const struct target *stack = read_reference(reader, STACKS);
    while (has_word(reader)) {
        const GPtrArray *parts = read_reference(reader, UNITS);
        int64_t times = read_number(reader, 10);
        array_foreach (const struct part *part, parts)
            add(reader, stack, part->position, part->costs, times);
    }
}

static void read_summary(struct reader *reader)
{
    int64_t summary[PROFILE_EVENT_LIMIT];
    read_costs(reader, summary);
    reader->closed = memcmp(summary, reader->totals, reader->event_count * sizeof *summary) == 0;
}

/* A process that ended before the run's peak held nothing of it. */
static void read_peak(struct reader *reader)
{
    if (read_number(reader, 10) < reader->highest_peak)
        reader->void_column = profile_event(reader->sum->positions->profile, "peak_bytes");
}

static void read_version(struct reader *reader)
{
    reader->malformed |= read_number(reader, 10) != STACKS_VERSION;
}

static void read_events(struct reader *reader)
{
    g_autofree char *line = g_strstrip(g_strndup(reader->next, strcspn(reader->next, "\n")));
    g_auto(GStrv) events = g_strsplit(line, " ", -1);
    reader->malformed =
        g_strv_length(events) > PROFILE_EVENT_LIMIT || (reader->events && strcmp(reader->events, line) != 0);
    if (reader->malformed || reader->sum)
        return;
    reader->events = g_steal_pointer(&line);
    reader->event_count = g_strv_length(events);
    reader->sum = stacks_sum_new(events, reader->request->scopes);
}

static void read_line(struct reader *reader, const char *line)
{
    static const struct {
        const char *word;
        void (*read)(struct reader *reader);
    } kinds[] = {{"runs", read_runs},     {"frame", read_frame},     {"cost", read_cost},     {"unit", read_unit},
                 {"code", read_code},     {"source", read_source},   {"label", read_label},   {"root", read_root},
                 {"object", read_object}, {"summary", read_summary}, {"events", read_events}, {"stacks", read_version},
                 {"peak", read_peak}};
    size_t length = strcspn(line, " \n");
    reader->next = line + length;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strncmp(line, kinds[i].word, length) != 0 || kinds[i].word[length])
            continue;
        reader->malformed = !reader->sum && kinds[i].read != read_events && kinds[i].read != read_version;
        if (!reader->malformed)
            kinds[i].read(reader);
        return;
    }
}

static bool read_file(struct reader *reader, const char *text, GError **error)
{
    static const GDestroyNotify frees[TABLES] = {g_free, g_free, NULL, (GDestroyNotify)g_ptr_array_unref};
    for (int table = 0; table < TABLES; table++)
        reader->tables[table] = g_hash_table_new_full(NULL, NULL, NULL, frees[table]);
    /* Generated code is in object 0. */
    g_hash_table_insert(reader->tables[OBJECTS], NULL, NULL);
    memset(reader->totals, 0, sizeof reader->totals);
    reader->closed = false;
    reader->void_column = -1;

    unsigned number = 0;
    for (; *text && !reader->malformed; text += *text == '\n', number++) {
        read_line(reader, text);
        text = strchrnul(reader->next, '\n');
    }
    for (int table = 0; table < TABLES; table++)
        g_hash_table_unref(reader->tables[table]);
    if (reader->malformed)
        return fail(error, ERROR_MEASUREMENT, "line %u of a process's stacks is malformed", number);
    return reader->closed || fail(error, ERROR_MEASUREMENT, "a process's stacks are cut short, or do not add up");
}

GHashTable *stacks_read(const GString *files, const struct stacks_request *request, GError **error)
{
    struct reader reader = {.request = request};
    for (const char *text = files->str; text < files->str + files->len; text += strlen(text) + 1) {
        const char *line = strstr(text, PEAK_LEAD);
        reader.highest_peak = MAX(reader.highest_peak, line ? g_ascii_strtoll(line + strlen(PEAK_LEAD), NULL, 10) : 0);
    }
    const char *text = files->str;
    bool sound;
    do {
        sound = read_file(&reader, text, error);
        text += strlen(text) + 1;
    } while (sound && text < files->str + files->len);
    GHashTable *scopes = sound ? stacks_sum_take(reader.sum) : NULL;
    g_clear_pointer(&reader.sum, stacks_sum_free);
    g_free(reader.events);
    return scopes;
}
