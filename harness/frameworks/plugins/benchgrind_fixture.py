"""Stands in for the loops of pytest-benchmark's fixture."""
from __future__ import annotations

import gc
import math
import sys
from itertools import repeat
from posix import access  # past pyfakefs
from time import CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, clock_gettime_ns  # past freezegun
from typing import Any, Callable, Dict, Optional, Sequence, Tuple

Arguments = Tuple[Sequence[Any], Dict[str, Any]]
Hook = Optional[Callable[..., Any]]

GROWTH = 4  # from the last batch of the warm-up to the one that is measured
SLOW_SECONDS = 0.25  # a call this long needs no other warm-up than one of its own
POOL_SIZE = 16384 if sys.version_info >= (3, 10) else 4096


def make_room() -> list[object]:
    """Fills the allocator's pools until the first of each size has room for many blocks. Returns what must be kept.

    To work at the edge of a pool costs a small benchmark 1%, and any edit decides whether it does.
    """
    kept: list[object] = []
    for size in range(512, 0, -16):
        neighbours: list[object] = [None]
        while len(neighbours) * size < POOL_SIZE // 2:
            block = bytes(size - 33) if size > 32 else 1000 + size if size == 32 else object()
            if id(block) ^ id(neighbours[0]) >= POOL_SIZE:
                kept += neighbours
                neighbours.clear()
            neighbours.append(block)
        kept.append(neighbours[0])
    return kept


class Span:
    """Sums the time between its ends. One with a name is a region too."""

    def __init__(self, region: str = "") -> None:
        self.markers = [f"/benchgrind/{end}/{region}".encode() for end in ("begin", "end")] if region else None
        self.wall = self.cpu = 0

    def __enter__(self) -> None:
        self.cpu -= clock_gettime_ns(CLOCK_PROCESS_CPUTIME_ID)
        self.wall -= clock_gettime_ns(CLOCK_MONOTONIC)
        if self.markers:
            access(self.markers[0], 0)

    def __exit__(self, *_: object) -> None:
        if self.markers:
            access(self.markers[1], 0)
        self.wall += clock_gettime_ns(CLOCK_MONOTONIC)
        self.cpu += clock_gettime_ns(CLOCK_PROCESS_CPUTIME_ID)


def loop(span: Span, count: int, target: Hook, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
    """Makes the cheapest form of the call, or none."""
    turns = repeat(None, count)
    with span:
        if target is None:
            for _ in turns:
                pass
        elif kwargs:
            for _ in turns:
                target(*args, **kwargs)
        elif args:
            for _ in turns:
                target(*args)
        else:
            for _ in turns:
                target()


def call_once(span: Span, target: Hook, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    with span:
        return None if target is None else target(*args, **kwargs) if kwargs else target(*args)


class Rounds:
    """A benchmark, as rounds of @size calls, each between its hooks."""

    def __init__(self, target: Hook, arguments: Arguments, size: float, setup: Hook = None, teardown: Hook = None):
        self.target, self.arguments, self.size, self.setup, self.teardown = target, arguments, size, setup, teardown
        self.result: Any = None

    def run(self, span: Span, count: int, keep_result: bool = False) -> None:
        while count:
            calls = int(min(count, self.size))
            args, kwargs = self.setup and self.setup() or self.arguments
            if keep_result or self.size == 1:
                self.result = None
                self.result = call_once(span, self.target, args, kwargs)
            else:
                loop(span, calls, self.target, args, kwargs)
            if self.teardown:
                self.teardown(*args, **kwargs)
            count -= calls


class Meter:
    def __init__(self, attempt: int, seconds: float, wanted: int, counted: bool) -> None:
        self.attempt, self.seconds, self.wanted, self.counted = attempt, seconds, wanted, counted
        self.measurement: dict[str, float] | None = None

    def span(self, kind: str) -> Span:
        return Span(f"{kind}-{self.attempt}" if self.counted else "")

    @staticmethod
    def seconds_of(rounds: Rounds, count: int, keep_result: bool = False) -> float:
        """With the hooks, which take time to run too."""
        start = clock_gettime_ns(CLOCK_MONOTONIC)
        rounds.run(Span(), count, keep_result)
        return (clock_gettime_ns(CLOCK_MONOTONIC) - start) / 1e9

    def warm_up(self, rounds: Rounds, spare: float, most: float) -> int:
        """Returns how many calls to measure, up to @most. In all there are no more than those and the @spare ones."""
        left, count = spare + most, 1
        if rounds.size > 1 or left > 1:
            left -= rounds.size == 1
            if self.seconds_of(rounds, 1, keep_result=True) > SLOW_SECONDS:
                return 1
        while count * (1 + GROWTH) <= left:
            seconds = self.seconds_of(rounds, count)
            left -= count
            if count * GROWTH >= self.wanted if self.wanted else seconds * GROWTH >= self.seconds:
                return int(min(self.wanted or count * GROWTH if count > 1 or seconds < self.seconds else 1, most))
            count *= 2
        rounds.run(Span(), int(max(left - most, 0)))
        return int(min(left, most))

    def measure(self, fixture: Any, rounds: Rounds, spare: float = 0, most: float = math.inf) -> Any:
        sys.settrace(None)
        sys.setprofile(None)
        collects = gc.isenabled()
        gc.collect()
        self.ballast = make_room() if self.counted else []
        if fixture._disable_gc:
            gc.disable()
        count = self.warm_up(rounds, spare, most)
        timed = self.span("timed")
        rounds.run(timed, count)
        if self.counted:
            idle = Rounds(None, ((), {}), rounds.size)
            idle.run(Span(), min(count, 32))
            idle.run(self.span("idle"), count)
        if collects:
            gc.enable()
        fixture._make_stats(count).update(timed.wall / 1e9)
        self.measurement = {"iterations": count, "wall_ns": timed.wall / count, "cpu_ns": timed.cpu / count}
        return rounds.result


def take_over(meter: Meter) -> None:
    def plain(fixture: Any, target: Hook, /, *args: Any, **kwargs: Any) -> Any:
        return meter.measure(fixture, Rounds(target, (args, kwargs), math.inf))

    def pedantic(fixture: Any, target: Hook, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None,
                 setup: Hook = None, teardown: Hook = None, rounds: int = 1, warmup_rounds: int = 0,
                 iterations: int = 1) -> Any:
        if min(rounds, iterations) < 1 or warmup_rounds < 0 or (setup and iterations > 1):
            raise ValueError("pedantic() needs positive rounds and iterations, and only one iteration with a setup")
        benchmark = Rounds(target, (args, kwargs or {}), iterations, setup, teardown)
        return meter.measure(fixture, benchmark, warmup_rounds * iterations, rounds * iterations)

    fixture_class = sys.modules["pytest_benchmark.fixture"].BenchmarkFixture
    fixture_class._raw, fixture_class._raw_pedantic = plain, pedantic
