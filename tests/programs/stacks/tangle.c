/* Functions that call each other at random, and jump out. Prints for each how many calls of work() it was open for. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))
#define FUNCTION(number)                                                                                               \
    KEPT void tangle##number(struct open open, jmp_buf *catcher)                                                       \
    {                                                                                                                  \
        jmp_buf own;                                                                                                   \
        open.functions |= 1U << (number);                                                                              \
        open.depth++;                                                                                                  \
        for (volatile int left = rand() % 5; left > 0; left--) {                                                       \
            int choice = rand() % 16, callee = rand() % FUNCTIONS;                                                     \
            if (choice < 4 || open.depth > 12)                                                                         \
                work(open);                                                                                            \
            else if (choice == 4)                                                                                      \
                longjmp(*catcher, 1);                                                                                  \
            else if (choice > 8)                                                                                       \
                functions[callee](open, catcher);                                                                      \
            else if (!setjmp(own))                                                                                     \
                functions[callee](open, &own);                                                                         \
        }                                                                                                              \
    }

enum { FUNCTIONS = 5 };

struct open {
    unsigned functions, depth;
};

static void (*functions[FUNCTIONS])(struct open open, jmp_buf *catcher);
static long counts[FUNCTIONS];

KEPT void work(struct open open)
{
    for (int i = 0; i < FUNCTIONS; i++)
        counts[i] += open.functions >> i & 1;
}

FUNCTION(0)
FUNCTION(1)
FUNCTION(2)
FUNCTION(3)
FUNCTION(4)

int main(int count, char **arguments)
{
    jmp_buf catcher;
    srand(atoi(arguments[count - 1]));
    functions[0] = tangle0, functions[1] = tangle1, functions[2] = tangle2, functions[3] = tangle3,
    functions[4] = tangle4;
    for (volatile int round = 0; round < 30; round++)
        if (!setjmp(catcher))
            tangle0((struct open){0, 0}, &catcher);
    for (int i = 0; i < FUNCTIONS; i++)
        printf("%ld\n", counts[i]);
    return 0;
}
