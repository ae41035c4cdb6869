"""Falling, and its slow look-alikes: lying down and getting up."""

import random

import torch
from torch import Tensor

from train import augment
from train.body import BODY
from train.geometry import joint, middle, turn
from train.synthesis.puppet import SIDES, reach, through


def topple(
    times: Tensor, points: Tensor, rng: random.Random, name: str
) -> tuple[Tensor, float, float]:
    """A body goes down in any direction, onto the floor or a bed. Gives its start and end too.

    It is anything from a plank that tips over its feet to a heap that sits down first.
    """
    u, falls = rng.uniform, name == "fall"
    start = u(1.3, 2.1) if falls else 1.0
    seated = rng.random() < (0.2 if falls else 0.6)
    length = u(0.7, 1.6) if falls else u(2.0, 4.0) if seated else u(3.4, 4.4)
    progress = (times - start) / length

    def path(*keys: tuple[float, object]) -> Tensor:
        return through(progress, keys)

    if seated:
        points = augment.seat(points[None], torch.tensor([True]))[0]
    heading = torch.tensor(rng.choice([0, 180, 180, 90, -90]) + u(-35, 35))
    ahead = turn(torch.tensor([0.0, 0, -1]), "y", heading)
    down, across = torch.tensor([0.0, 1, 0]), turn(ahead, "y", torch.tensor(90.0))
    hips, floor = middle(points, "hip"), middle(points, "ankle")[0, 0]
    on_bed = not falls if seated else rng.random() < 0.33
    drop = max(float(floor[1] - hips[0, 0, 1]) - (u(0.3, 0.5) if on_bed else u(0, 0.2)), 0)
    travel = u(0, 0.2) if seated and on_bed else u(0.2, 0.9)
    landing, heap = u(0.6, 0.95), u(0, 1)
    shift = path((0, 0), (landing / 2, u(0.2, 0.4)), (landing, 1))[:, None] * drop * down
    shift = shift + path((0, 0), (1, travel))[:, None] * ahead
    tip = path(
        (0, 0), (0.55, 40 - 65 * heap * bool(ahead[2] > 0.3)), (1, u(65, 100)), (1.5, u(72, 98))
    )
    roll = path((0, 0), (1.3, u(-60, 60)))[:, None]

    def tipped(offsets: Tensor) -> Tensor:
        offsets = turn(turn(offsets, "y", roll), "y", -heading)
        return turn(turn(offsets, "x", tip[:, None]), "y", heading)

    fallen = tipped(points - hips)
    for side, sign in SIDES.items():
        flung = [torch.tensor([sign * u(-0.1, 0.45), u(-0.3, 0.5), u(-0.5, 0.2)]) for _ in "abc"]
        shoulder, wrist = (joint(points, f"{side}_{part}") for part in ("shoulder", "wrist"))
        hand = shoulder + path(*zip((0.5, 1, 1.6), flung, strict=True))[:, None]
        hand = wrist.lerp(hand, (2 * progress).clamp(0, 1)[:, None, None])
        reach(fallen, side, "wrist", tipped(hand - hips)[:, 0])
    fallen = fallen + hips + shift[:, None]
    lift = u(0, 0.9) * (falls and rng.random() < 0.45)
    for side in SIDES:
        knee, ankle = BODY.index(f"{side}_knee"), BODY.index(f"{side}_ankle")
        rest = fallen[-1, ankle] + u(0, 0.4) * ahead + u(-0.2, 0.2) * across
        foot = points[:, ankle].lerp(rest, path((u(0.3, 0.7), 0), (u(1, 1.6), 1))[:, None])
        raised = path((0.6, 0), (u(1, 1.3), lift * u(0.6, 1)), (u(1.6, 2.2), 0))[:, None]
        reach(fallen, side, "ankle", foot + raised * (0.5 * ahead - down))
        if ahead[2] < -0.3:  # Face down, the knees bend towards the floor.
            line = middle(fallen, "hip")[:, 0].lerp(fallen[:, ankle], 0.5)
            fallen[:, knee] = fallen[:, knee].lerp(line, 0.6 * progress.clamp(0, 1)[:, None])
    fallen[..., 1].clamp_(max=float(floor[1]) + 0.08)
    if name == "get up":
        return fallen.flip(0), float(times[-1]) - start - length, float(times[-1]) - start - 0.3
    return fallen, start + 0.4 * length, start + length + 0.4 * falls
