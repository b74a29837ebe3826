/* calls N: every function here is called a number of times that follows from N. */
#include <setjmp.h>
#include <stdlib.h>

/* A weak function may be replaced, so the compiler assumes nothing about it. */
#define SEPARATE __attribute__((noinline, weak))

static volatile long sink;
static jmp_buf landing;

/* Called 2 * F(n + 1) - 1 times. The store keeps the compiler from turning one of the calls into a loop. */
SEPARATE long fibonacci(long n)
{
    long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    sink = result;
    return result;
}

/* At -O2 these two jump to each other. */
long is_odd(long n);

SEPARATE long is_even(long n)
{
    return n == 0 ? 1 : is_odd(n - 1);
}

SEPARATE long is_odd(long n)
{
    return n == 0 ? 0 : is_even(n - 1);
}

SEPARATE void leap(void)
{
    longjmp(landing, 1);
}

SEPARATE void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        leap();
    sink++;
}

SEPARATE void after_leap(void)
{
    sink++;
}

SEPARATE void attempt(void)
{
    if (setjmp(landing) == 0)
        descend(3);
    after_leap();
}

int main(int argc, char **argv)
{
    long n = argc > 1 ? atol(argv[1]) : 10;
    fibonacci(n);
    is_even(100 * n);
    for (long i = 0; i < n; i++)
        attempt();
    return 0;
}
