#include <benchgrind.h>

static volatile long sink;

__attribute__((noinline)) static void big(void)
{
    for (long i = 0; i < 500000; i++) {
        sink += i;
        // SLOW: sink += i;
    }
}

__attribute__((noinline)) static void small(void)
{
    for (long i = 0; i < 2000; i++) {
        sink ^= i;
        // SLOW: sink ^= i;
    }
}

int main(void)
{
    BENCHGRIND_BEGIN("big");
    big();
    BENCHGRIND_END("big");
    BENCHGRIND_BEGIN("small");
    small();
    BENCHGRIND_END("small");
}
