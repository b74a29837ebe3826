#include "harness/tally/run/names.h"

#include "harness/tally/run/kernel.h"

#include "pub_tool_mallocfree.h"

XArray *names_new(void)
{
    return VG_(newXA)(VG_(malloc), "pin.names", VG_(free), sizeof(HChar *));
}

void names_free(XArray *names)
{
    for (Word i = 0; i < VG_(sizeXA)(names); i++)
        VG_(free)(names_at(names, i));
    VG_(deleteXA)(names);
}

void names_add(XArray *names, const HChar *name)
{
    HChar *copy = VG_(strdup)("pin.name", name);
    VG_(addToXA)(names, &copy);
}

HChar *names_at(const XArray *names, Word index)
{
    return *(HChar **)VG_(indexXA)(names, index);
}

Bool name_is_dots(const HChar *name)
{
    return VG_STREQ(name, ".") || VG_STREQ(name, "..");
}

static Int compare_names(const void *left, const void *right)
{
    const HChar *first = path_last_name(*(HChar *const *)left), *second = path_last_name(*(HChar *const *)right);
    return name_is_dots(first) != name_is_dots(second) ? name_is_dots(second) - name_is_dots(first)
                                                       : VG_(strcmp)(first, second);
}

void names_sort(XArray *names)
{
    VG_(setCmpFnXA)(names, compare_names);
    VG_(sortXA)(names);
}
