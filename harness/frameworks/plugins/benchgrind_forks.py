"""Gives each piece of work a process of its own, which starts from the same state whatever else is run."""
from __future__ import annotations

import os
import random
import sys
import traceback
from pathlib import Path
from typing import Callable, NoReturn


def fork() -> int:
    seeded = random.getstate()  # which a fork replaces
    child = os.fork()
    if not child:
        random.setstate(seeded)
    return child


def wait(child: int) -> int:
    """Returns the exit status, or minus the signal."""
    status = os.waitpid(child, 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def finish_with(work: Callable[[], int | None]) -> NoReturn:
    code = 1
    try:
        code = work() or 0
        for worker in sys.modules["multiprocessing"].active_children() if "multiprocessing" in sys.modules else []:
            worker.terminate()
    except BaseException:
        traceback.print_exc()
    os._exit(code)


def in_child(work: Callable[[], int | None]) -> int:
    return wait(fork() or finish_with(work))


def run_apart(wanted: list[bool], work: Callable[[int], int | None], on_end: Callable[[int, int], None]) -> None:
    """Calls @work in a child for each wanted index, and @on_end with that index and its status if that is not 0.

    Every fork leaves a trace in the parent's heap. So the range is halved at each, wanted or not, and the way to an
    index is always the same. It is a loop, since the depth of Python's stack shows in counts too.
    """
    low, high, is_child = 0, len(wanted) + 1, False
    while high - low > 1:
        middle = (low + high) // 2
        child = fork()
        if child:
            low, code = middle, wait(child)
            if code:
                on_end(middle - 1, code)
        else:
            high, is_child = middle, True
        if is_child and True not in wanted[low:high]:
            os._exit(0)
    if is_child:
        finish_with(lambda: work(low))


def can_fork() -> bool:
    """A child would lack our threads, and its counts our children's. Some libraries end their threads at a fork."""
    in_child(lambda: None)
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return False
    except ChildProcessError:
        return "\nThreads:\t1\n" in Path("/proc/self/status").read_text(errors="replace")
