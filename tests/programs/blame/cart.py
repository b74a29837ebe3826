import copy


class Cart:
    def __init__(self) -> None:
        self.items = [[number] for number in range(50)]

    def total(self) -> int:
        # SLOW: self.items = copy.deepcopy(self.items)
        return sum(item[0] for item in self.items)


cart = Cart()
for _ in range(30):
    copy.copy(cart.total())
