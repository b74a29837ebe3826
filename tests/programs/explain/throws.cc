// throws N: N exceptions, each through three frames with a destructor.
#include <cstdlib>

#define SEPARATE __attribute__((noinline, weak))

namespace shop
{
volatile long sink;

struct Guard {
    ~Guard();
};

SEPARATE Guard::~Guard()
{
    sink = sink + 1;
}

SEPARATE void descend(int depth)
{
    Guard guard;
    if (depth == 1)
        throw depth;
    descend(depth - 1);
}

SEPARATE void recover(long)
{
    sink = sink + 1;
}

SEPARATE void attempt(long round)
{
    try {
        descend(3);
    } catch (int) {
        recover(round);
    }
}
} // namespace shop

int main(int, char **argv)
{
    for (long i = 0, n = std::atol(argv[1]); i < n; i++)
        shop::attempt(i);
}
