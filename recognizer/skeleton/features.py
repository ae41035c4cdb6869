"""A window of joints as network input: the four streams."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from recognizer.skeleton.body import parents_of
from recognizer.skeleton.normalise import about_hips, about_neck, like_ntu
from recognizer.skeleton.window import Preprocessing

STREAMS = ("joint", "bone", "joint-motion", "bone-motion")
_NORMALISE = {"neck": about_neck, "hips": about_hips, "ntu": like_ntu}
_MASKED = ("neck", "hips")  # The papers' inputs have no channel for missing joints.


def channels(preprocessing: Preprocessing, streams: Sequence[str]) -> int:
    return len(streams) * preprocessing.dimensions + (preprocessing.normalisation in _MASKED)


def features(
    points: Tensor, seen: Tensor, preprocessing: Preprocessing, streams: Sequence[str]
) -> Tensor:
    """(N, M, T, V, channels): the streams side by side, then 1 where the joint is seen.

    A missing joint is zero, and so is a bone or a motion unless both of its ends are seen.
    """
    layout, rule = preprocessing.layout, preprocessing.normalisation
    parents, mask = parents_of(layout, points.device), seen[..., None].to(points.dtype)
    joints = (points if rule == "kinetics" else _NORMALISE[rule](points, seen, layout)) * mask
    bone_mask = mask * mask.index_select(3, parents)
    bones = (joints - joints.index_select(3, parents)) * bone_mask
    every = (joints, bones, _motion(joints, mask), _motion(bones, bone_mask))
    chosen = [every[STREAMS.index(name)] for name in streams]
    return torch.cat([*chosen, mask] if rule in _MASKED else chosen, -1)


def _motion(values: Tensor, mask: Tensor) -> Tensor:
    steps = (values[:, :, 1:] - values[:, :, :-1]) * (mask[:, :, 1:] * mask[:, :, :-1])
    return pad(steps, (0, 0, 0, 0, 0, 1))
