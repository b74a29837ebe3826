#include "compare/verdict/culprit.h"

#include <math.h>

#define ALIKE_WITHIN 0.02

static void line_clear(void *data)
{
    struct culprit_line *line = data;
    g_free(line->file);
    g_free(line->text);
    g_free(line->old_text);
    g_free(line->callee);
}

struct culprit *culprit_new(const char *name, const char *metric, double old, double new)
{
    struct culprit *culprit = g_new(struct culprit, 1);
    *culprit = (struct culprit){.name = g_strdup(name),
                                .metric = g_strdup(metric),
                                .cost = {old, new},
                                .calls = {NAN, NAN},
                                .lines = g_array_new(false, false, sizeof(struct culprit_line))};
    g_array_set_clear_func(culprit->lines, line_clear);
    return culprit;
}

void culprit_free(struct culprit *culprit)
{
    g_array_unref(culprit->lines);
    g_free(culprit->name);
    g_free(culprit->metric);
    g_free(culprit->file);
    g_free(culprit);
}

GPtrArray *culprits_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)culprit_free);
}

static json_t *known_number(double number)
{
    return isfinite(number) ? json_from_number(number) : NULL;
}

static json_t *sides_to_json(const double values[OLD_AND_NEW])
{
    return json_pack("{so*so*}", "old", known_number(values[OLD]), "new", known_number(values[NEW]));
}

static json_t *true_or_absent(bool truth)
{
    return truth ? json_true() : NULL;
}

static json_t *line_to_json(const struct culprit_line *line, const char *metric)
{
    double numbers[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++)
        numbers[side] = line->number[side] ? (double)line->number[side] : NAN;
    json_t *object = json_object();
    json_put(object, "file", json_from_text(line->file));
    json_put(object, "line", sides_to_json(numbers));
    json_put(object, "text", json_from_text(line->text));
    json_put(object, "old_text", json_from_text(line->old_text));
    json_put(object, "touched", true_or_absent(line->touched));
    json_put(object, "callee", json_from_text(line->callee));
    json_put(object, metric, line->cost[OLD] || line->cost[NEW] ? sides_to_json(line->cost) : NULL);
    return object;
}

bool culprits_are_alike(const GPtrArray *first, const GPtrArray *second)
{
    bool alike = first->len == second->len;
    for (guint i = 0; alike && i < first->len; i++) {
        const struct culprit *one = first->pdata[i], *other = second->pdata[i];
        alike = g_str_equal(one->name, other->name) && g_str_equal(one->metric, other->metric) &&
                fabs(rise(one->cost) - rise(other->cost)) <= ALIKE_WITHIN * fabs(rise(one->cost));
    }
    return alike;
}

json_t *culprits_to_json(const GPtrArray *culprits)
{
    json_t *array = json_array();
    array_foreach (const struct culprit *culprit, culprits) {
        json_t *object = json_pack("{so}", "name", json_from_text(culprit->name)), *lines = json_array();
        json_put(object, culprit->metric, sides_to_json(culprit->cost));
        json_put(object, "calls", sides_to_json(culprit->calls));
        json_put(object, "file", json_from_text(culprit->file));
        json_put(object, "own", true_or_absent(culprit->own));
        json_put(object, "inlined", true_or_absent(culprit->inlined));
        items_foreach (const struct culprit_line, line, culprit->lines)
            json_array_append_new(lines, line_to_json(line, culprit->metric));
        json_put(object, "lines", lines);
        json_array_append_new(array, object);
    }
    return array;
}

static double side_number(json_t *sides, int side, double otherwise)
{
    json_t *value = json_object_get(sides, side == OLD ? "old" : "new");
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

static char *text_at(json_t *object, const char *key)
{
    return g_strdup(json_string_value(json_object_get(object, key)));
}

static void read_line(json_t *object, struct culprit *culprit)
{
    struct culprit_line line = {.file = text_at(object, "file"),
                                .text = text_at(object, "text"),
                                .old_text = text_at(object, "old_text"),
                                .callee = text_at(object, "callee"),
                                .touched = json_is_true(json_object_get(object, "touched"))};
    for (int side = OLD; side <= NEW; side++) {
        line.number[side] = (guint64)fmin(fmax(side_number(json_object_get(object, "line"), side, 0), 0), G_MAXUINT32);
        line.cost[side] = side_number(json_object_get(object, culprit->metric), side, 0);
    }
    g_array_append_val(culprit->lines, line);
}

/* The metric is whichever key has two sides, and is not "calls". */
static struct culprit *read_head(json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "name")), *key;
    json_t *sides;
    json_object_foreach (object, key, sides) {
        double old = side_number(sides, OLD, NAN), new = side_number(sides, NEW, NAN);
        if (name && !g_str_equal(key, "calls") && !isnan(old + new))
            return culprit_new(name, key, old, new);
    }
    return NULL;
}

bool culprits_from_json(json_t *array, GPtrArray *culprits, GError **error)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *object = json_array_get(array, i), *lines = json_object_get(object, "lines");
        struct culprit *culprit = read_head(object);
        if (!culprit)
            return fail(error, ERROR_INPUT, "a function needs a \"name\", and a metric with \"old\" and \"new\"");
        g_ptr_array_add(culprits, culprit);
        for (int side = OLD; side <= NEW; side++)
            culprit->calls[side] = side_number(json_object_get(object, "calls"), side, NAN);
        culprit->file = text_at(object, "file");
        culprit->own = json_is_true(json_object_get(object, "own"));
        culprit->inlined = json_is_true(json_object_get(object, "inlined"));
        for (size_t line = 0; line < json_array_size(lines); line++)
            read_line(json_array_get(lines, line), culprit);
    }
    return true;
}
