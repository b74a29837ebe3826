/* Checks x86's repeated string instructions against plain loops, at random sizes, overlaps and directions. */
#include "../pin/cases.h"

enum { SIZE = 1024 };

#define REPEAT(instruction)                                                                                            \
    __asm__ volatile("test %4, %4; jz 1f; std; 1: rep " instruction "; cld"                                            \
                     : "+D"(to), "+S"(from), "+c"(left)                                                                \
                     : "a"(value), "r"(backwards)                                                                      \
                     : "memory", "cc")

static void try_one(unsigned *seed)
{
    static char got[SIZE], expected[SIZE];
    for (int i = 0; i < SIZE; i++)
        got[i] = expected[i] = (char)rand_r(seed);
    long width = 1L << rand_r(seed) % 4, count = rand_r(seed) % 300 / width, left = count;
    long target = 470 + rand_r(seed) % 80, source = 470 + rand_r(seed) % 80, value = rand_r(seed) * 0x123456789L;
    int backwards = rand_r(seed) % 4 == 0, moves = rand_r(seed) % 2;
    char *to = got + target, *from = got + source;
    if (moves && width == 1)
        REPEAT("movsb");
    else if (moves && width == 2)
        REPEAT("movsw");
    else if (moves && width == 4)
        REPEAT("movsl");
    else if (moves)
        REPEAT("movsq");
    else if (width == 1)
        REPEAT("stosb");
    else if (width == 2)
        REPEAT("stosw");
    else if (width == 4)
        REPEAT("stosl");
    else
        REPEAT("stosq");

    long step = backwards ? -width : width;
    for (long i = 0; i < count; i++, target += step, source += moves * step)
        memmove(expected + target, moves ? expected + source : (char *)&value, width);
    CHECK(memcmp(got, expected, SIZE) == 0 && left == 0 && to == got + target && from == got + source);
}

/* With an argument, only fills that many bytes. */
int main(int argc, char **argv)
{
    static char filled[1 << 20];
    unsigned seed = 1;
    for (int i = 0; argc == 1 && i < 2000; i++)
        try_one(&seed);
    char *to = filled, *from = NULL;
    long left = argc > 1 ? atol(argv[1]) : 0, value = 0;
    int backwards = 0;
    REPEAT("stosb");
    return 0;
}
