/* What the files that hold the program's code say about an address. */
#pragma once

#include "pub_tool_basics.h"

/* The symbols that tell a language's runtime, and lead to its data. */
enum landmark {
    PYTHON_EVALUATOR,
    PYTHON_VERSION,
    PYTHON_CODE_TYPE,
    HOTSPOT_FIELDS,
    HOTSPOT_TYPES,
    V8_START,
    GO_DATA,
    GO_MODULE,
    LANDMARK_COUNT
};

enum code_kind {
    CODE_NATIVE,
    CODE_STUB,      /* in a PLT, on the way to another object */
    CODE_LOADER,    /* glibc's, which also binds those stubs */
    CODE_RUNTIME,   /* serves another language, and makes no frames of its own */
    CODE_GENERATED, /* in no file */
};

struct code_traits {
    enum code_kind kind;
    UInt object;
    Addr bias;                  /* the address less the one that it was linked for */
    Addr start, end;            /* of the function that holds it; 0 if unknown */
    Bool is_named;              /* by a symbol */
    Bool is_cold;               /* that symbol is a part of another function */
    Bool is_installed;          /* the object is one of the system's */
    const struct go_module *go; /* if only its tables can name the function */
    const Addr *landmarks;      /* as linked; 0 for those that the object lacks */
};

struct code_traits code_at(Addr address);

/* Where the cost of the instruction at @address goes. In a runtime, that is the start of its function. */
UInt code_position(const struct code_traits *traits, Addr address);

/* How much a caller at @position tells the user: nothing of the system's, most in the checkout. */
UInt code_interest(UInt position);

/* The path of an object, numbered from 1; NULL after the last. */
const HChar *code_object_path(UInt object);
