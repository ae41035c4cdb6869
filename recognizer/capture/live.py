"""Running a source in real time."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")
_POLL = 0.05  # seconds between looks at the stop flag
_FIRST_WAIT = 15.0  # seconds; a camera can be slow to start
_RELEASE_WAIT = 1.0


def paced(
    items: Iterable[Item], time_of: Callable[[Item], float], stop: threading.Event
) -> Generator[Item, None, None]:
    """Each item no sooner than its own time says."""
    origin = None
    for item in items:
        if origin is None:
            origin = time.perf_counter() - time_of(item)
        if stop.wait(origin + time_of(item) - time.perf_counter()):
            return
        yield item


def newest(
    items: Generator[Item, None, None], stop: threading.Event, patience: float | None = None
) -> Generator[Item, None, None]:
    """Run `items` in a thread of its own, and skip those that the caller is too slow for.

    Raises TimeoutError once nothing has come for `patience` seconds.
    """
    changed, leaving, finished = threading.Condition(), threading.Event(), threading.Event()
    waiting: list[Item] = []
    failures: list[Exception] = []

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    with changed:
                        waiting[:] = [item]
                        changed.notify()
                    if leaving.is_set():
                        break
        except Exception as error:
            failures.append(error)
        finally:
            with changed:
                finished.set()
                changed.notify()

    # A daemon, as a frozen camera's driver may never return from a read.
    thread = threading.Thread(target=produce, name="capture", daemon=True)
    thread.start()
    last = time.perf_counter() + _FIRST_WAIT
    try:
        while not stop.is_set():
            with changed:
                changed.wait_for(lambda: waiting or finished.is_set(), _POLL)
                taken, done = waiting[:], finished.is_set()
                waiting.clear()
            if taken:
                yield taken[0]
                last = time.perf_counter()
            elif done:
                if failures:
                    raise failures[0]
                return
            elif patience and time.perf_counter() - last > patience:
                raise TimeoutError("stopped sending pictures")
    finally:
        leaving.set()
        thread.join(_RELEASE_WAIT)
