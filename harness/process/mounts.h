#pragma once

/* Where things appear inside a namespace. The numbered folders stand for the checkout's real parents. */
#define FIXED_ROOT "/benchgrind"
#define FIXED_CHECKOUT FIXED_ROOT "/4/3/2/1/checkout"
#define FIXED_PRIVATE FIXED_ROOT "/private"
#define FIXED_VALGRIND FIXED_ROOT "/valgrind"

/* To look up a name in these, which never exist, marks a region, with or without a namespace. */
#define BEGIN_FOLDER FIXED_ROOT "/begin/"
#define END_FOLDER FIXED_ROOT "/end/"

/* The real folders to show at the fixed paths; any may be NULL. All else stays where it is. */
struct mounts {
    const char *checkout;
    const char *private;
    const char *valgrind;
};
