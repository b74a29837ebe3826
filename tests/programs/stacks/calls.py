"""Calls in each way that the interpreter has: directly, from C, by a generator, by a class and out of an exception."""

from collections.abc import Iterator


def spin(times: int) -> int:
    total = 0
    for number in range(times):
        total += number * number
    return total


def größe(item: int) -> int:
    return spin(item)


def produce() -> Iterator[int]:
    for _ in range(20):
        yield spin(10)


def fail(depth: int) -> None:
    if depth:
        fail(depth - 1)
    raise ValueError


class Shop:
    def __init__(self) -> None:
        self.stock = spin(5)


def main() -> None:
    spin(2000)
    sorted(range(30), key=größe)
    for _ in produce():
        pass
    try:
        fail(50)
    except ValueError:
        spin(1)
    for _ in range(100):
        Shop()


main()
