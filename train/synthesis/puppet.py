"""Posing bodies by where their hands and feet should be. Points are (T, V, 3), facing -z."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.interpolate import PchipInterpolator
from torch import Tensor
from torch.nn.functional import normalize

from recognizer.skeleton.body import standard_body
from recognizer.skeleton.clip import Clip
from train.body import BODY

FPS = 20
SIDES = {"left": 1, "right": -1}  # the sign of x on that side
_LIMBS = {"wrist": ("shoulder", "elbow"), "ankle": ("hip", "knee")}
_DISTANCE = 3.0


def clock(seconds: float) -> Tensor:
    return torch.arange(round(seconds * FPS)) / FPS


def standing(times: Tensor) -> Tensor:
    return standard_body(BODY)[0].repeat(len(times), 1, 1)


def through(times: Tensor, keys: Sequence[tuple[float, object]]) -> Tensor:
    """A smooth path through (second, value) keys, at rest before the first and after the last."""
    at, values = [key[0] for key in keys], [np.asarray(key[1], float) for key in keys]
    path = PchipInterpolator([at[0] - 1, *at, at[-1] + 1], [values[0], *values, values[-1]])
    return torch.from_numpy(path(times.numpy().clip(at[0], at[-1]))).float()


def reach(points: Tensor, side: str, end: str, target: Tensor) -> None:
    """Move a wrist or an ankle towards (T, 3) targets. The elbow or knee follows."""
    root, hinge, tip = (BODY.index(f"{side}_{part}") for part in (*_LIMBS[end], end))
    upper = (points[:, hinge] - points[:, root]).norm(dim=-1, keepdim=True)
    lower = (points[:, tip] - points[:, hinge]).norm(dim=-1, keepdim=True)
    line = target - points[:, root]
    length = line.norm(dim=-1, keepdim=True).clamp(min=0.1).minimum(0.999 * (upper + lower))
    line = normalize(line, dim=-1)
    bend = torch.tensor(
        [0.45 * SIDES[side], 1, 0.35] if end == "wrist" else [0.2 * SIDES[side], 0, -1]
    )
    bend = normalize(bend - (line * bend).sum(-1, keepdim=True) * line, dim=-1)
    along = (upper**2 - lower**2 + length**2) / (2 * length)
    points[:, hinge] = (
        points[:, root] + along * line + (upper**2 - along**2).clamp(min=0).sqrt() * bend
    )
    points[:, tip] = points[:, root] + length * line


def as_clip(times: Tensor, points: Tensor) -> Clip:
    """As a depth sensor at hip height would have recorded it."""
    world = (points + torch.tensor([0, -0.5, _DISTANCE])).numpy()[None]
    seen = np.ones(world.shape[:-1], np.float32)
    return Clip(BODY, times.double().numpy(), seen, world=world, synthetic=True)
