/* Loops over GLib's arrays, and variables that free themselves. */
#pragma once

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
/*
 * array_foreach (struct result *row, rows) loops over a GPtrArray, which may be NULL and may grow meanwhile. The inner
 * loop declares the element and runs once; a break leaves it before it can say to go on.
 */
#define array_foreach(declaration, array)                                                                              \
    for (guint index_ = 0, goes_on_ = 1; goes_on_ && index_ < array_length(array); index_++)                           \
        for (declaration = (goes_on_ = 0, (array)->pdata[index_]); !goes_on_; goes_on_ = 1)

static inline guint array_length(const GPtrArray *array)
{
    return array ? array->len : 0;
}

/* items_foreach (const struct batch, batch, batches) points at each item of a GArray, which must not grow meanwhile. */
#define items_foreach(type, item, array)                                                                               \
    for (type *item = item_after(array, NULL, sizeof(type)); item; item = item_after(array, item, sizeof(type)))

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *item_after(const GArray *array, const void *item, size_t size)
{
    size_t offset = item ? (size_t)((const char *)item - array->data) + size : 0;
    return offset < array->len * size ? array->data + offset : NULL;
}

/* Adds a copy of @text to an array that frees its texts, unless it has an equal one. */
static inline void texts_add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

/* For g_autoptr(NAME), after NAME_free(), and for g_auto(NAME), after NAME_clear(). GLib needs a type of one word. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_AUTOPTR(name)                                                                                           \
    typedef struct name name;                                                                                          \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(name, name##_free)
#define DEFINE_AUTO(name)                                                                                              \
    typedef struct name name;                                                                                          \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(name, name##_clear)
// NOLINTEND(bugprone-macro-parentheses)

/* For sorting an array of strings. */
static inline int texts_compare(const void *first, const void *second)
{
    return g_strcmp0(*(char *const *)first, *(char *const *)second);
}
