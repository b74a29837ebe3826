/* lookup N [fork|fail]: calls EQ N times. Each call takes STEPS rounds of a loop. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef STEPS
#define STEPS 0
#endif

__attribute__((noinline, weak)) int EQ(unsigned long left, unsigned long right)
{
    for (int step = 0; step < STEPS; step++)
        left = left * left + 1;
    return left == right;
}

__attribute__((noinline, weak)) long search(long count)
{
    long found = 0;
    for (long key = 0; key < count; key++)
        found += EQ(key, -1UL);
    return found;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 2 ? argv[2] : "";
    if (strcmp(mode, "fail") == 0) {
        fputs("the index is corrupt\n", stderr);
        return 1;
    }
    long found = search(atol(argv[1]));
    if (strcmp(mode, "fork") == 0 && fork() == 0)
        return search(atol(argv[1])) < 0;
    wait(NULL);
    return found < 0;
}
