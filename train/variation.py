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
    guessed: float = 0.0  # the chance of a body as MediaPipe would guess it in 3D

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
        if self.guessed:
            guessed = dice.chance(self.guessed, 1, 1, 1)
            points = _as_guessed(points, layout).where(guessed, points)
        points = rebuild(points, shown, layout, self.bones)
        errors = dice.normal(self.offset, 1, len(layout), 3)
        errors = errors + dice.normal(1, *points.shape[1:]) * dice.uniform(0, self.jitter, 1, 1, 1)
        for axis, most in (("y", self.yaw * solid), ("x", self.tilt * solid), ("z", self.tilt)):
            points = turn(points, axis, dice.uniform(-most, most, 1, 1))
        points = points * dice.uniform(-self.stretch, self.stretch, 1, 1, 3).exp()
        points = points + errors * points.new_tensor([1, 1, self.depth])
        shown = shown & ~dice.chance(self.lost, 1, len(layout))
        return points[..., : shape[-1]].reshape(shape), shown.view(seen.shape)


def _as_guessed(points: Tensor, layout: Layout) -> Tensor:
    """(N, T, V, 3) metres. Beside a Kinect's, MediaPipe's torso is longer and leans to the camera,
    its hips are wider, and a raised arm is in front of the body wherever it really is."""
    dice, points = Dice(points), points.clone()
    torso = torch.stack([dice.normal(0.01, 1, 1), *dice.uniform(0, 0.2, 2, 1, 1).unbind(1)], -1)
    points[:, :, layout.find("pelvis", "hip", "knee", "ankle", "foot")] += torso
    points[:, :, layout.find("spine")] += torso / 2
    hips = points[:, :, layout.find("hip")]
    wider = (hips - hips.mean(2, keepdim=True)) * dice.uniform(0, 1, 1, 1, 1)
    points[:, :, layout.find("hip")] += wider
    for side in ("left", "right"):
        shoulder, elbow = (layout.find(f"{side}_{part}") for part in ("shoulder", "elbow"))
        hand = layout.find(*(f"{side}_{part}" for part in ("wrist", "hand", "hand_tip", "thumb")))
        if shoulder and hand:
            arm = points[:, :, hand + elbow] - points[:, :, shoulder]
            raised = (1 - arm[:, :, :1, 1] / 0.45).clamp(0, 1)
            reach = points.new_tensor([1] * len(hand) + [0.5] * len(elbow))
            depth = -dice.uniform(0.15, 0.45, 1, 1) * (raised + 0.1) * reach
            arm[..., 2] = arm[..., 2].lerp(depth, dice.uniform(0.2, 1, 1, 1))
            arm[..., 1] += raised * reach * dice.uniform(0, 0.12, 1, 1)
            points[:, :, hand + elbow] = arm + points[:, :, shoulder]
    return points
