#include "primes.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int limit = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100;
    int count = count_primes(limit);
    printf("%d\n", count);
}
