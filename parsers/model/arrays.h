#ifndef PARSERS_MODEL_ARRAYS_H
#define PARSERS_MODEL_ARRAYS_H

#include <glib.h>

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

#endif
