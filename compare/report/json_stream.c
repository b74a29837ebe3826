#include "compare/report/json_stream.h"

#include "compare/report/formats.h"

#define INDENT 2

struct list {
    const GPtrArray *items;
    json_encoder *encode;
};

struct json_stream {
    const struct table *table;
    GHashTable *lists; /* from a value that stands for one to its struct list */
    GString *out;
    int depth;
};

struct json_stream *json_stream_new(const struct table *table)
{
    struct json_stream stream = {table, g_hash_table_new_full(NULL, NULL, NULL, g_free), NULL, 0};
    return g_memdup2(&stream, sizeof stream);
}

void json_stream_free(struct json_stream *stream)
{
    g_hash_table_unref(stream->lists);
    g_free(stream);
}

json_t *json_stream_list(struct json_stream *stream, const GPtrArray *items, json_encoder *encode)
{
    json_t *value = json_array();
    if (items->len)
        g_hash_table_insert(stream->lists, value, g_memdup2(&(struct list){items, encode}, sizeof(struct list)));
    return value;
}

static void start_line(struct json_stream *stream)
{
    g_string_append_c(stream->out, '\n');
    for (int i = 0; i < stream->depth * INDENT; i++)
        g_string_append_c(stream->out, ' ');
}

/* JSON has line ends only between its values. */
static int append_indented(const char *chunk, size_t size, void *data)
{
    struct json_stream *stream = data;
    for (size_t i = 0; i < size; i++) {
        if (chunk[i] == '\n')
            start_line(stream);
        else
            g_string_append_c(stream->out, chunk[i]);
    }
    return 0;
}

static void write_whole(struct json_stream *stream, const json_t *value)
{
    json_dump_callback(value, append_indented, stream, JSON_NUMBERS | JSON_INDENT(INDENT) | JSON_ENCODE_ANY);
}

static void start_item(struct json_stream *stream, char opener, bool is_first)
{
    g_string_append_c(stream->out, is_first ? opener : ',');
    stream->depth += is_first;
    start_line(stream);
}

static void end_items(struct json_stream *stream, char closer)
{
    stream->depth--;
    start_line(stream);
    g_string_append_c(stream->out, closer);
}

static void write_list(struct json_stream *stream, const struct list *list)
{
    for (guint i = 0; i < list->items->len; i++) {
        g_autoptr(json_t) item = list->encode(list->items->pdata[i]);
        start_item(stream, '[', !i);
        write_whole(stream, item);
        report_drain(stream->table, stream->out);
    }
    end_items(stream, ']');
}

static void write_value(struct json_stream *stream, json_t *value)
{
    const struct list *list = g_hash_table_lookup(stream->lists, value);
    if (list) {
        write_list(stream, list);
    } else if (json_object_size(value)) {
        for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
            g_autoptr(json_t) key = json_string_nocheck(json_object_iter_key(member));
            start_item(stream, '{', member == json_object_iter(value));
            write_whole(stream, key);
            g_string_append(stream->out, ": ");
            write_value(stream, json_object_iter_value(member));
        }
        end_items(stream, '}');
    } else {
        write_whole(stream, value);
    }
}

char *json_stream_write(struct json_stream *stream, json_t *root)
{
    stream->out = g_string_new(NULL);
    write_value(stream, root);
    return g_string_free(g_string_append_c(stream->out, '\n'), FALSE);
}
