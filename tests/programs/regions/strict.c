/* Uses all of benchgrind.h, in the language that every C and C++ standard shares. */
#include <benchgrind.h>

struct large {
    long values[64];
};

static double halve(double value)
{
    BENCHGRIND_SCOPE("halve");
    BENCHGRIND_SCOPE("twice");
    return value / 2;
}

int main(void)
{
    static struct large large;
    double value = 3;
    int i;
    BENCHGRIND_BEGIN("loop");
    for (i = 0; i < 1000; i++) {
#ifdef DROP_RESULTS
        (void)(value * value);
#else
        BENCHGRIND_HIDE(value);
        BENCHGRIND_KEEP(value * value);
#endif
    }
    BENCHGRIND_END("loop");
    BENCHGRIND_KEEP(large);
    BENCHGRIND_KEEP(large.values);
    BENCHGRIND_KEEP(halve(value));
    return 0;
}
