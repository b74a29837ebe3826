// Throws through one function, 100 times.
extern "C" __attribute__((noinline)) void thrower(int value)
{
    throw value;
}

int main()
{
    int caught = 0;
    for (int i = 0; i < 100; i++) {
        try {
            thrower(i);
        } catch (int) {
            caught++;
        }
    }
    return caught != 100;
}
