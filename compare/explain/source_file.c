#include "compare/explain/source_file.h"

#include "parsers/model/text_file.h"

#include <string.h>

struct source_file *source_file_new(const char *name, const char *old_path, const char *new_path)
{
    struct source_file *source = g_new(struct source_file, 1);
    *source = (struct source_file){.name = g_strdup(name), .paths = {g_strdup(old_path), g_strdup(new_path)}};
    return source;
}

void source_file_free(struct source_file *source)
{
    for (int side = OLD; side <= NEW; side++) {
        g_clear_pointer(&source->texts[side], g_ptr_array_unref);
        g_free(source->paths[side]);
        g_free(source->places[side]);
    }
    g_clear_pointer(&source->pairs, g_array_unref);
    g_free(source->name);
    g_free(source);
}

static GPtrArray *read_lines(const char *path)
{
    size_t length;
    g_autofree char *whole =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_file_read(path, SOURCE_SIZE_LIMIT, &length, NULL) : NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *text = whole; text && *text; text += *text == '\n') {
        size_t size = strcspn(text, "\n");
        g_ptr_array_add(lines, g_strchomp(g_strndup(text, size)));
        text += size;
    }
    return lines;
}

static void load(struct source_file *source)
{
    if (source->pairs)
        return;
    for (int side = OLD; side <= NEW; side++) {
        source->texts[side] = read_lines(source->paths[side]);
        source->places[side] = g_new0(guint, source->texts[side]->len + 1);
    }
    source->pairs = line_pairs_new((const GPtrArray *[]){source->texts[OLD], source->texts[NEW]});
    for (guint i = 0; i < source->pairs->len; i++)
        for (int side = OLD; side <= NEW; side++)
            source->places[side][g_array_index(source->pairs, struct line_pair, i).number[side]] = i + 1;
}

uint64_t source_place(struct source_file *source, int side, uint64_t number)
{
    if (number == 0)
        return 0;
    load(source);
    guint count = source->texts[side]->len;
    return number <= count ? source->places[side][number] : source->pairs->len + (number - count);
}

struct line_pair source_pair(struct source_file *source, uint64_t place)
{
    if (place == 0)
        return (struct line_pair){0};
    load(source);
    if (place <= source->pairs->len)
        return g_array_index(source->pairs, struct line_pair, place - 1);
    uint64_t beyond = place - source->pairs->len;
    return (struct line_pair){.number = {source->texts[OLD]->len + beyond, source->texts[NEW]->len + beyond}};
}

const char *source_text(struct source_file *source, int side, uint64_t place)
{
    uint64_t number = source_pair(source, place).number[side];
    return number && number <= source->texts[side]->len ? source->texts[side]->pdata[number - 1] : NULL;
}

static bool is_code(const char *text)
{
    return *text && *text != '*' && !g_str_has_prefix(text, "//") && !g_str_has_prefix(text, "/*");
}

uint64_t source_first_edit(struct source_file *source, uint64_t start)
{
    size_t outer = 0;
    for (uint64_t place = start; place && place <= source->pairs->len; place++) {
        struct line_pair pair = source_pair(source, place);
        const char *text = source_text(source, pair.number[NEW] ? NEW : OLD, place);
        size_t indentation = strspn(text, " \t");
        outer = place == start ? indentation : outer;
        if (!is_code(text + indentation))
            continue;
        /* A list of parameters may end, or the body begin, on a line of its own. */
        if (place > start && indentation <= outer && !strchr("){", text[indentation]))
            break;
        if (pair.touched)
            return place;
    }
    return 0;
}
