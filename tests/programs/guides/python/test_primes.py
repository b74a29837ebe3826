from typing import Callable

from primes import count_primes


def test_count(benchmark: Callable[..., int]) -> None:
    assert benchmark(count_primes, 1000) == 168
