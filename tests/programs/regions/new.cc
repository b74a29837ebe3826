// new ROUNDS: each round makes 6 allocations of 1,008 bytes in all, and 2 calls that fail.
#include <benchgrind.h>
#include <cstdlib>
#include <new>

#ifdef POOL
// Serves the plain forms without malloc.
alignas(16) static char pool[1 << 10];

__attribute__((noinline)) void *operator new(std::size_t size)
{
    if (size > sizeof pool)
        throw std::bad_alloc();
    return pool;
}

void operator delete(void *) noexcept
{
}
void operator delete(void *, std::size_t) noexcept
{
}
#endif

template <int size, int alignment = 1> struct alignas(alignment) block {
    char bytes[size];
};

template <class type> static void discard(type *one, type *many)
{
    BENCHGRIND_KEEP(one);
    BENCHGRIND_KEEP(many);
    delete one;
    delete[] many;
}

int main(int, char **arguments)
{
    for (long round = std::strtol(arguments[1], nullptr, 10); round > 0; round--) {
        std::size_t too_much = std::size_t(1) << 60;
        BENCHGRIND_HIDE(too_much);
        try {
            discard<char>(nullptr, new char[too_much]);
        } catch (const std::bad_alloc &) {
        }
        discard<char>(nullptr, new (std::nothrow) char[too_much]);

        discard(new block<16>, new block<16>[2]);
        discard(new (std::nothrow) block<64>, new (std::nothrow) block<64>[2]);
        discard(new block<256, 64>, new (std::nothrow) block<256, 64>[2]);
    }
}
