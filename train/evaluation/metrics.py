"""Segment matching and calibration error."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np


class Stretch(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


class Truth(NamedTuple):
    label: str
    start: float
    end: float


def shared(a: Stretch, b: Stretch) -> float:
    """Seconds in common."""
    return max(0.0, min(a.end, b.end) - max(a.start, b.start))


def match(found: Sequence[Stretch], truths: Sequence[Stretch], overlap: float) -> dict[int, int]:
    """Found to true, one to one: the same label, and this much intersection over union."""
    pairs = sorted(
        (
            (shared(a, b) / (max(a.end, b.end) - min(a.start, b.start)), i, j)
            for i, a in enumerate(found)
            for j, b in enumerate(truths)
            if a.label == b.label
        ),
        reverse=True,
    )
    matches: dict[int, int] = {}
    for share, i, j in pairs:
        if share >= overlap and i not in matches and j not in matches.values():
            matches[i] = j
    return matches


def calibration_error(scores: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """The mean gap between the leading score and how often it is right, over equal-width bins."""
    which = np.minimum(np.multiply(scores, bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, np.subtract(scores, right))).sum() / len(scores))
