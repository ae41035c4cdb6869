"""Which moments of which takes are examples of which class."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from recognizer.labels import IDLE, NOT_ACTIONS
from recognizer.skeleton.clip import Floats
from train.body import BODY, NECK, Body
from train.movements import HELD, MOVEMENTS, opposite
from train.takes import Movement, Span, Take
from train.timing import runs, still, track

ONSET = 0.15  # seconds into an action from which a window is named after it
LINGER = 0.5  # seconds after its end for which a window still is
_SETTLED = 0.8  # seconds after its end from which stillness is idle
_REST = 1.5  # seconds that a take which ends at rest is taken to go on


class Example(NamedTuple):
    """Any window that ends between `first` and `last` seconds shows this movement."""

    movement: Movement
    side: str
    first: float
    last: float
    start: float  # of the action itself
    end: float
    motion: tuple[float, float] = (1.0, 1.0)  # the range of the share of its motion that is kept
    stretch: bool = False  # the window is filled from `start` to `end`, with no lead-in

    @property
    def name(self) -> str:
        return class_name(self.movement.name, self.side)

    @property
    def mirrored(self) -> str:
        return class_name(self.movement.twin or self.movement.name, opposite(self.side))


def class_name(movement: str, side: str) -> str:
    return f"{movement} ({side})" if side else movement


def classes_of(examples: Iterable[Example]) -> dict[str, str]:
    """Each class and its mirror image, with their label: idle first, then by label."""
    found = {name: e.movement.label for e in examples for name in (e.name, e.mirrored)}
    order = sorted(found, key=lambda name: (found[name] not in NOT_ACTIONS, found[name], name))
    return {name: found[name] for name in order}


def _side(points: Floats, movement: Movement) -> str:
    """The side whose limb goes highest, or for a leg, furthest."""
    if not movement.sided:
        return ""

    def effort(side: str) -> float:
        if movement.part == "hands":
            heights = points[:, NECK, 1] - points[:, BODY.index(f"{side}_wrist"), 1]
            return float(np.percentile(heights, 80)) if heights.any() else -np.inf
        leg = points[:, BODY.find(f"{side}_knee", f"{side}_ankle")] - points[:, [NECK]]
        return float(np.ptp(leg, axis=0).sum())

    return max(("left", "right"), key=effort)


def _variants(example: Example) -> Iterator[Example]:
    """What the sets lack: poses held for long, and the small waves of somebody at a desk."""
    name, length = example.movement.name, example.end - example.start
    inner = example._replace(start=example.start + 0.3 * length, end=example.end - 0.3 * length)
    inner = inner._replace(first=inner.end, last=inner.end, stretch=True)
    if example.movement != MOVEMENTS.get(name):
        return
    if name in HELD:
        yield inner._replace(motion=(0.0, 0.2))
    if example.movement.label == "wave":
        yield inner._replace(movement=MOVEMENTS["raise hand"], motion=(0.0, 0.04))
    if example.movement.label in ("wave", "wave both hands", "clap") and length > 1.4:
        steady = example._replace(start=example.start + 0.3, end=example.end - 0.3, stretch=True)
        yield steady._replace(first=steady.end, last=steady.end, motion=(0.45, 1.1))


def examples_of(take: Take, body: Body) -> Iterator[Example]:
    finish = float(body.times[-1])
    final = take.spans[-1]
    rests = final.end < finish - 0.1 or bool(final.movement and final.movement.timing == "level")
    times, points = track(body, _REST * rests)
    free = still(points)
    following = [span.start + ONSET for span in take.spans[1:] if not _is_idle(span)]
    for span in take.spans:
        if not _is_idle(span):
            free &= (times < span.start - 0.1) | (times > span.end + _SETTLED)
    for span in take.spans:
        during = (times >= span.start) & (times <= span.end)
        if span.movement is None or not during.any():
            continue
        if _is_idle(span):
            free &= ~during
            first = span.start + _SETTLED * (span.start > times[0])
            if first < span.end:
                yield Example(span.movement, "", first, span.end, span.start, span.end)
            continue
        first = span.start + min(ONSET, (span.end - span.start) / 2)
        last = min(span.end + LINGER, times[-1], *(t for t in following if t > span.end))
        side = _side(points[during], span.movement)
        example = Example(span.movement, side, first, max(first, last), span.start, span.end)
        yield example
        if not take.clip.synthetic:
            yield from _variants(example)
    for first, last in runs(times, free, 0):
        if last - first >= 0.25:
            yield Example(MOVEMENTS[IDLE], "", first, last, first, last)


def _is_idle(span: Span) -> bool:
    return span.movement is not None and span.movement.label == IDLE
