"""Two greenlets and their parent, which all go on in the middle of a run of the interpreter."""

from greenlet import getcurrent, greenlet  # type: ignore


def work() -> None:
    pass


def pause() -> None:
    getcurrent().parent.switch()
    work()


def first() -> None:
    while True:
        pause()


def second() -> None:
    while True:
        pause()


def main() -> None:
    for routine in [greenlet(first), greenlet(second)] * 6:
        routine.switch()
        work()


main()
