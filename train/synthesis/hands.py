"""Hands that are busy with something that is no action."""

import random

import torch
from torch import Tensor

from recognizer.labels import IDLE
from train.body import BODY
from train.synthesis.puppet import SIDES, reach, through


def busy_hands(
    times: Tensor, points: Tensor, rng: random.Random, name: str
) -> tuple[Tensor, float, float]:
    """They rest, type or prop the chin (idle); talk or handle things; or touch the face."""
    u, end = rng.uniform, float(times[-1])
    neck, lead = points[0, BODY.index("neck")], rng.choice(list(SIDES))
    begin, finish = (
        (0.0, end) if name == IDLE else (1.2, u(2.4, 3.0) if name == "touch face" else u(2.6, 5.2))
    )
    both, level, pace = rng.random() < 0.55, u(0.08, 0.4), u(0.25, 0.8)
    for side, sign in SIDES.items():
        home = points[0, BODY.index(f"{side}_wrist")] - neck
        if name == IDLE or rng.random() < 0.4:
            home = torch.tensor([sign * u(0.02, 0.3), u(0.25, 0.45), u(-0.4, -0.15)])
        chin = torch.tensor([sign * u(-0.01, 0.07), u(-0.07, 0.06), u(-0.2, -0.11)])
        centre, spread = None, 0.0
        if name == IDLE:
            home = (
                chin + torch.tensor([0, 0.04, 0]) if side == lead and rng.random() < 0.2 else home
            )
            centre, spread = home, u(0, 0.02)
        elif name == "touch face" and side == lead:
            centre, spread = chin - torch.tensor([0, u(0, 0.1), 0]), 0.02
        elif name == "gesture" and (both or side == lead):
            centre = torch.tensor([sign * u(-0.05, 0.22), level + u(-0.05, 0.05), u(-0.35, -0.14)])
            spread = u(0.02, 0.11)
        keys: list[tuple[float, object]] = [(begin - 0.3, home)]
        at = begin + 0.25
        while centre is not None and at < finish - 0.2:
            keys.append((at, centre + spread * torch.tensor([u(-1, 1), u(-1, 1), u(-1, 1)])))
            at += pace * u(0.6, 1.4)
        reach(points, side, "wrist", neck + through(times, [*keys, (finish + 0.3, home)]))
    return points, begin, finish
