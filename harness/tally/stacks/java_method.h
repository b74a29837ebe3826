/* The names and lines of HotSpot's methods. */
#pragma once

#include "pub_tool_basics.h"

struct java_method {
    Addr bytecodes;
    UInt count;
    UInt function;    /* the position of its first line */
    UInt positions[]; /* for each byte of its code */
};

/* NULL if there is none at @address. It lasts until another method takes its place in memory. */
const struct java_method *java_method_at(Addr address);

/* How often that has happened. */
extern UInt java_method_generation;
