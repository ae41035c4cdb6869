"""What the public sets lack, acted by their own bodies: falls, lying down, and desk gestures."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from recognizer.labels import IDLE
from recognizer.skeleton.window import resample
from train.body import body_of
from train.geometry import facing_camera
from train.movements import MOVEMENTS
from train.synthesis.falls import topple
from train.synthesis.hands import MOVES, move_hands
from train.synthesis.puppet import as_clip, clock
from train.takes import Span, Take

_SOURCES = ("utd_mhad", "kard", "kinder_gator")  # Their takes open on a calm, upright person.
# The chance that a real take gives rise to one of each.
_CHANCES = {"fall": 0.9, "lie down": 0.3, "get up": 0.1, IDLE: 0.5, "gesture": 1.0}
_CHANCES |= {"touch face": 0.2, "wave": 0.3, "raise hand": 0.15, "clap": 0.15}
_CHANCES |= {"wave both hands": 0.1, "cross arms": 0.06, "swipe left": 0.06, "swipe right": 0.06}


def extra_takes(takes: Sequence[Take], seed: int = 0) -> Iterator[Take]:
    """Each is made from one real take, and belongs to the same person."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    times = clock(6.5)
    for take in takes:
        movement = take.spans[0].movement
        if take.source not in _SOURCES or not movement or movement.timing not in ("arms", "gait"):
            continue
        for name in (name for name, chance in _CHANCES.items() if rng.random() < chance):
            body = _pose(take, times * (name == "fall" and movement.timing == "gait"))
            points, start, end = (move_hands if name in MOVES else topple)(times, body, rng, name)
            spans = (Span(MOVEMENTS[name], start, end),)
            person = f"{take.source} {take.person}"
            yield Take("synthetic", person, name, as_clip(times, points), spans)


def _pose(take: Take, times: Tensor) -> Tensor:
    """The take's first two seconds at these times, facing the camera."""
    body = body_of(take.clip)
    points, _ = resample(body.times, body.points, body.seen, body.times[0] + times.clamp(max=2.1))
    return facing_camera(points[None])[0]
