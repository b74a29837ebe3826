// function TURNS: each function burns a multiple of TURNS of its own.
#include "burn.h"

#include <cstdlib>

#define APART __attribute__((noinline))

static long turns;

namespace shop
{
struct cart {
    APART cart()
    {
        burn(turns);
    }
    APART void add(int) const
    {
        burn(2 * turns);
    }
    APART void add(double) const
    {
        burn(4 * turns);
    }
    APART bool operator<(const cart &) const
    {
        return burn(3 * turns), turns;
    }
    APART void operator()()
    {
        burn(5 * turns);
    }
};

template <class type> APART type *fill(type *item)
{
    burn(sizeof(type) * turns);
    return item;
}

struct guard {
    ~guard()
    {
        burn(turns);
    }
};

APART void fail()
{
    burn(turns);
    throw 1;
}

APART void throwing()
{
    guard cleaned;
    fail();
}
} // namespace shop

namespace
{
APART void hidden()
{
    burn(7 * turns);
}
} // namespace

int main(int, char **arguments)
{
    turns = std::strtol(arguments[1], nullptr, 10);
    shop::cart cart;
    cart.add(1);
    cart.add(1.0);
    cart();
    const shop::cart other = cart;
    char letter = char(cart < other);
    shop::fill(&letter);
    shop::fill(&turns);
    try {
        shop::throwing();
    } catch (int) {
        burn(turns);
    }
    hidden();
}
