/* An allocator that replaces the C library's, in which calloc and realloc call malloc. It frees nothing. */
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 22];
static size_t used;

__attribute__((noinline)) void *malloc(size_t size)
{
    if (size > sizeof arena - used)
        return NULL;
    void *block = arena + used;
    used += (size + 15) & ~(size_t)15;
    return block;
}

void *calloc(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
}

void *realloc(void *old, size_t size)
{
    void *block = malloc(size);
    return old && block ? memmove(block, old, size) : block;
}

void free(void *block)
{
    (void)block;
}
