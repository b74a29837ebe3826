#include <string>
#include <vector>

namespace shop
{
template <typename Item> struct Cart {
    std::vector<Item> items;

    long total() const
    {
        long sum = 0;
        // SLOW: auto copy = items;
        for (const Item &item : items)
            sum += static_cast<long>(item.size());
        return sum;
    }
};
} // namespace shop

#ifndef ITEMS
#define ITEMS 200
#endif

int main(int count, char ** /*arguments*/)
{
    shop::Cart<std::string> cart;
    long sum = 0;
    for (int i = 0; i < ITEMS; i++) {
        cart.items.emplace_back(40 + count, 'x');
        sum += cart.total();
    }
    return sum == 0;
}
