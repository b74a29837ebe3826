import math
import sys


def is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def count_primes(limit: int) -> int:
    return sum(is_prime(number) for number in range(2, limit))


if __name__ == "__main__":
    limit = int(sys.argv[1])
    count = count_primes(limit)
    print(count)
