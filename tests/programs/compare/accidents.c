/* Prints what a draw is to vary, each on a line. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

static int in_program;

int main(void)
{
    unsigned long entropy = 0;
    if (getrandom(&entropy, sizeof entropy, 0) != sizeof entropy)
        return 1;
    printf("program %p\nlibrary %p\n", (void *)&in_program, (void *)stdout);
    printf("heap %lu\nentropy %lu\n", (unsigned long)malloc(1) % 4096, entropy);
    return 0;
}
