/* The program of make-history, which writes amounts.h anew for each commit. */
#include <string.h>
#include <unistd.h>

#if __has_include("amounts.h")
#include "amounts.h"
#else
enum { HASH_ROUNDS, SORT_ROUNDS, CREEP_ROUNDS, SLEEP_MICROSECONDS };
#endif

static void spin(unsigned rounds)
{
    unsigned long state = 1;
    for (unsigned i = 0; i < rounds; i++) {
        state = state * 3 + i;
        __asm__ volatile("" : "+r"(state));
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (!strcmp(argv[1], "wait"))
        return usleep(SLEEP_MICROSECONDS);
    spin(!strcmp(argv[1], "hash") ? HASH_ROUNDS : !strcmp(argv[1], "sort") ? SORT_ROUNDS : CREEP_ROUNDS);
    return 0;
}
