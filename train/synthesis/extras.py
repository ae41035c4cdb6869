"""What the public sets lack, acted by their own bodies: falls, lying down, and busy hands."""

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
from train.synthesis.hands import busy_hands
from train.synthesis.puppet import as_clip, clock
from train.takes import Span, Take

_SOURCES = ("utd_mhad", "kard", "kinder_gator")  # Their takes open on a calm, upright person.
_EACH = {
    "fall": 0.9,
    "lie down": 0.12,
    "get up": 0.08,
    IDLE: 0.5,
    "gesture": 0.6,
    "touch face": 0.2,
}


def extra_takes(takes: Sequence[Take], seed: int = 0) -> Iterator[Take]:
    """Each is made from one real take, and belongs to the same person."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    for take in takes:
        movement = take.spans[0].movement
        if take.source not in _SOURCES or not movement or movement.timing not in ("arms", "gait"):
            continue
        for name in (name for name, share in _EACH.items() if rng.random() < share):
            times = clock(6.5)
            if name in ("fall", "lie down", "get up"):
                points, start, end = topple(
                    times,
                    _pose(take, times * (name == "fall" and movement.timing == "gait")),
                    rng,
                    name,
                )
            else:
                points, start, end = busy_hands(times, _pose(take, times * 0), rng, name)
            span = Span(MOVEMENTS[name], start, end)
            person = f"{take.source} {take.person}"
            yield Take(
                "synthetic", person, f"{name} from {take.name}", as_clip(times, points), (span,)
            )


def _pose(take: Take, times: Tensor) -> Tensor:
    """The take's first two seconds, facing the camera."""
    body = body_of(take.clip)
    points, _ = resample(body.times, body.points, body.seen, body.times[0] + times.clamp(max=2.1))
    return facing_camera(points[None])[0]
