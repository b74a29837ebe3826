// An exception leaves several calls at once, and runs a destructor on its way.
#include <stdexcept>

#define KEPT __attribute__((noinline))

static volatile long sink;

KEPT void work()
{
    sink = sink + 1;
}

struct Guard {
    KEPT ~Guard()
    {
        work();
        sink = 0;
    }
};

KEPT void thrower(int depth)
{
    if (depth)
        thrower(depth - 1);
    else if (sink >= 0)
        throw std::runtime_error("expected");
    sink = 0;
}

KEPT void guarded()
{
    Guard guard;
    thrower(5);
}

int main()
{
    for (int i = 0; i < 3; i++) {
        try {
            guarded();
        } catch (const std::exception &) {
            work();
        }
    }
}
