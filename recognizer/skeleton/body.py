"""A standard adult, standing and facing the camera: the yardstick for every skeleton."""

from functools import cache

import torch
from torch import Tensor

from recognizer.skeleton.layout import Layout
from recognizer.skeleton.retarget import retarget

_ANY_BONE = 0.25  # metres
# Metres from the point between the shoulders. The right side is the left with x negated.
_PLACES = {
    "head": (0.0, -0.22, 0.0),
    "nose": (0.0, -0.19, -0.09),
    "left_shoulder": (0.175, 0.0, 0.0),
    "left_elbow": (0.22, 0.27, 0.01),
    "left_wrist": (0.23, 0.51, -0.05),
    "left_hand": (0.23, 0.58, -0.06),
    "left_hip": (0.10, 0.50, 0.0),
    "left_knee": (0.10, 0.91, -0.02),
    "left_ankle": (0.10, 1.30, 0.02),
    "left_foot": (0.12, 1.36, -0.12),
}
_PLACES |= {
    name.replace("left", "right"): (-x, y, z) for name, (x, y, z) in _PLACES.items() if x != 0
}


@cache
def standard_body(layout: Layout) -> tuple[Tensor, Tensor]:
    """(V, 3) metres, and (V,) ones for the joints that the standard body has."""
    places = Layout("standard", tuple(_PLACES), (0,) * len(_PLACES))
    points = torch.tensor(list(_PLACES.values()), dtype=torch.float32)
    return retarget(points, torch.ones(len(places)), places, layout)


@cache
def parents_of(layout: Layout, device: torch.device) -> Tensor:
    return torch.tensor(layout.parents, device=device)


@cache
def marked(layout: Layout, device: torch.device, *parts: str) -> Tensor:
    """(V,) ones at `layout.find(*parts)`."""
    return torch.tensor([float(joint.endswith(parts)) for joint in layout.joints], device=device)


@cache
def _standard_lengths(layout: Layout, device: torch.device) -> Tensor:
    points, known = standard_body(layout)
    parents = list(layout.parents)
    lengths = (points - points[parents])[:, :2].norm(dim=-1) * known * known[parents]
    if not lengths.any():  # A user's layout with names of its own.
        lengths[[joint for joint, _ in layout.bones]] = _ANY_BONE
    return lengths.to(device)


def body_scale(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    """(N,) units per metre, from (N, ..., V, D) points and which of them are seen.

    It is the 70th percentile of the visible bones' lengths against the standard body's. That holds
    without hips, side-on, and when a limb points at the camera.
    """
    parents = parents_of(layout, points.device)
    standard = _standard_lengths(layout, points.device)
    ratios = (points - points.index_select(-2, parents)).norm(dim=-1) / standard.clamp(min=1e-6)
    usable = (seen & seen.index_select(-1, parents) & (standard > 0)).flatten(1)
    ranked = ratios.flatten(1).masked_fill(~usable, torch.inf).sort().values
    scale = ranked.gather(1, (usable.sum(1, keepdim=True) * 0.7).long())[:, 0]
    return torch.where((scale < torch.inf) & (scale > 1e-6), scale, 1)
