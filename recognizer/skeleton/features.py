"""A window of joints as network input: one normalisation and the four streams."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from recognizer.skeleton.body import body_scale
from recognizer.skeleton.layout import Layout

STREAMS = ("joint", "bone", "joint-motion", "bone-motion")
_FARTHEST = 5.0  # metres from the centre; anything beyond is a tracking fault


def normalise(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    """(N, M, T, V, D) in metres from the first person's mean neck position in the window.

    Centring each frame instead would erase jumps. Without a neck, all joints stand in for it.
    """
    weights = seen[:, :1] * 1e-6
    weights[..., layout.find("neck")] *= 1e6
    weights = weights[..., None] / weights.sum((1, 2, 3)).clamp(min=1e-9).view(-1, 1, 1, 1, 1)
    centre = (points[:, :1] * weights).sum((1, 2, 3), keepdim=True)
    scale = body_scale(points[:, 0], seen[:, 0], layout).view(-1, 1, 1, 1, 1)
    return ((points - centre) / scale).clamp(-_FARTHEST, _FARTHEST) * seen[..., None]


def features(points: Tensor, seen: Tensor, layout: Layout, streams: Sequence[str]) -> Tensor:
    """(N, M, T, V, streams × D + 1): the streams side by side, then 1 where the joint is seen.

    A bone or a motion is zero unless both of its ends are seen.
    """
    parents = list(layout.parents)
    joints, mask = normalise(points, seen, layout), seen[..., None]
    bone_mask = mask & mask[..., parents, :]
    bones = (joints - joints[..., parents, :]) * bone_mask
    every = (joints, bones, _motion(joints, mask), _motion(bones, bone_mask))
    return torch.cat([*(every[STREAMS.index(name)] for name in streams), mask.float()], -1)


def _motion(values: Tensor, mask: Tensor) -> Tensor:
    return pad(values.diff(dim=2) * (mask[:, :, 1:] & mask[:, :, :-1]), (0, 0, 0, 0, 0, 1))
