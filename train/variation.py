"""Augmentation for trimmed clips on any layout."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from recognizer.skeleton.body import body_scale
from recognizer.skeleton.layout import Layout
from train.augment import mirror, rebuild
from train.geometry import Dice, turn


@dataclass(frozen=True)
class Variation:
    """The largest change of each kind."""

    crop: float = 0.0  # the share of the clip that each end can lose
    warp: float = 0.03  # the spread of a frame's shift, as a share of the clip
    yaw: float = 0.0  # degrees
    tilt: float = 0.0  # degrees about the other two axes
    stretch: float = 0.0  # the logarithm of each axis's scale
    bones: float = 0.0  # the logarithm of each bone's scale
    offset: float = 0.0  # the spread, in metres, of a joint's fixed error
    jitter: float = 0.0  # the same for each frame
    depth: float = 1.0  # how much larger both are along z
    lost: float = 0.0  # the chance that a joint is missing
    mirror: float = 0.0  # the chance, in a set that allows it

    def moments(self, count: int, frames: int) -> tuple[Tensor, Tensor, Tensor]:
        """As shares of a clip: (N, 1) the window's first and last moment, (N, frames) shifts."""
        dice = Dice(torch.empty(count))
        first, cut = dice.uniform(-self.crop / 3, self.crop, 2, 1).unbind(1)
        return first, 1 - cut, dice.drift(frames, 4, 1)[..., 0] * self.warp

    def apply(self, points: Tensor, seen: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """(N, M, T, V, D) and (N, M, T, V). People who are together stay together."""
        dice, shape = Dice(points), points.shape
        solid, metre = shape[-1] == 3, body_scale(points[:, 0], seen[:, 0], layout)
        points = pad(points / metre.view(-1, 1, 1, 1, 1), (0, 3 - shape[-1])).flatten(1, 2)
        points, shown = mirror(points, seen.flatten(1, 2), dice.chance(self.mirror), layout)
        points = rebuild(points, shown, layout, self.bones)
        errors = dice.normal(self.offset, 1, len(layout), 3)
        errors = errors + dice.normal(1, *points.shape[1:]) * dice.uniform(0, self.jitter, 1, 1, 1)
        for axis, most in (("y", self.yaw * solid), ("x", self.tilt * solid), ("z", self.tilt)):
            points = turn(points, axis, dice.uniform(-most, most, 1, 1))
        points = points * dice.uniform(-self.stretch, self.stretch, 1, 1, 3).exp()
        points = points + errors * points.new_tensor([1, 1, self.depth])
        shown = shown & ~dice.chance(self.lost, 1, len(layout))
        return points[..., : shape[-1]].reshape(shape), shown.view(seen.shape)
