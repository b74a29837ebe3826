/* Its work depends on the address of a variable, as that of a hash table with such a seed does. See seeded.h. */
#include "seeded.h"

#include <stdint.h>

static struct {
    char unused[PADDING], anchor;
} data = {{1}, 1};

int main(void)
{
    uint64_t seed = (uintptr_t)&data.anchor * 0x9e3779b97f4a7c15;
    seed = (seed ^ seed >> 29) * 0xbf58476d1ce4e5b9;
    for (volatile uint64_t step = 0; step < (1000 + (seed >> 32) % 100) * ROUNDS; step++)
        continue;
    return 0;
}
