"""Timing things side by side."""

import gc
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Work = Callable[[], object]


class Row(NamedTuple):
    work: str
    against: str
    figure: str
    target: str


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*works: Work, rounds: int, warm: int = 1, run: int = 1) -> list[float]:
    """Seconds for each. They take turns of `run` calls, so that a busy machine slows all alike."""
    for work in works * warm:
        work()
    taken = [[[seconds(work) for _ in range(run)] for work in works] for _ in range(rounds)]
    return [
        statistics.median(t for turn in turns for t in turn) for turns in zip(*taken, strict=True)
    ]


def resident() -> int:
    """The process's own kilobytes in memory, without its libraries' files. Linux only."""
    gc.collect()
    return int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def faster(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}× as fast"
