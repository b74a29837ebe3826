import json
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

TURNS = int(os.environ["TURNS"])
random.seed(7)


def work(turns):
    total = 0
    for _ in repeat(None, turns):
        total ^= 1
    return total


def note(event):
    with open("events", "a") as file:
        print(event, file=file)


@pytest.fixture(scope="module")
def document():
    note("set up")
    yield json.dumps(list(range(100)))
    note("torn down")


def test_planted(benchmark):
    assert benchmark(work, TURNS) == 0


def test_tiny(benchmark):
    assert random.random() == random.Random(7).random()
    benchmark(lambda: None)


@pytest.mark.parametrize("copies", [1, 2])
def test_loads(benchmark, document, copies):
    note(f"loads {copies}")
    benchmark(lambda: [json.loads(document) for _ in range(copies)])


def test_pedantic(benchmark):
    setups = []

    def setup():
        setups.append(work(5000))
        return (2000,), {}

    benchmark.pedantic(work, setup=setup, rounds=3, warmup_rounds=1)
    assert len(setups) == 4


def test_delegated(benchmark):
    with ThreadPoolExecutor(1) as pool:
        benchmark(lambda: pool.submit(work, 20000).result())


def test_wrong(benchmark):
    assert benchmark(work, 3) == 4, "the answer is wrong"


def test_crashing(benchmark):
    benchmark(os.kill, os.getpid(), signal.SIGSEGV)


@pytest.mark.skip(reason="not today")
def test_skipped(benchmark):
    benchmark(work, 1)


def test_ordinary():
    note("ordinary")
