"""Taking a window's place and size out of it. Points are (N, M, T, V, D), `seen` (N, M, T, V)."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from recognizer.skeleton.body import body_scale, marked
from recognizer.skeleton.layout import Layout

_FARTHEST = 5.0  # metres from the centre; anything beyond is a tracking fault


def _centre(points: Tensor, seen: Tensor, joints: Tensor, over: tuple[int, ...]) -> Tensor:
    """The mean of the (V,) marked joints. Where none is seen, all the others stand in for them."""
    weights = seen * joints.clamp(min=1e-6)
    weights = weights / weights.sum(over, keepdim=True).clamp(min=1e-9)
    return (points * weights[..., None]).sum(over, keepdim=True)


def _in_metres(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    scale = body_scale(points[:, 0], seen[:, 0], layout).view(-1, 1, 1, 1, 1)
    return (points / scale).clamp(-_FARTHEST, _FARTHEST)


def about_neck(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    """From the first person's mean neck in the window. Centring each frame would erase jumps."""
    centre = _centre(points[:, :1], seen[:, :1], marked(layout, points.device, "neck"), (2, 3))
    return _in_metres(points - centre, seen, layout)


def about_hips(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    """From each person's hips in each frame, which is all that MediaPipe's 3D landmarks know."""
    return _in_metres(
        points - _centre(points, seen, marked(layout, points.device, "hip"), (3,)), seen, layout
    )


def like_ntu(points: Tensor, seen: Tensor, layout: Layout) -> Tensor:
    """2s-AGCN's, in the Kinect's axes: from the first person's spine joint in every frame, then
    turned so that in the first frame the spine lies along z, then the shoulders along x."""
    points = points - points[:, :1, :, layout.index("spine"), None]
    points = points * points.new_tensor([-1, -1, 1])
    for start, end, axis in (("pelvis", "spine", 2), ("left_shoulder", "right_shoulder", 0)):
        line = points[:, 0, 0, layout.index(end)] - points[:, 0, 0, layout.index(start)]
        points = _turned(points, normalize(line, dim=-1).view(-1, 1, 1, 1, 3), axis)
    return points


def _turned(points: Tensor, direction: Tensor, axis: int) -> Tensor:
    """By the shortest rotation that takes a unit direction onto an axis."""
    pivot = torch.linalg.cross(direction, torch.eye(3).to(points)[axis].expand_as(direction))
    once = torch.linalg.cross(pivot, points)
    twice = torch.linalg.cross(pivot, once)
    return points + once + twice / (1 + direction[..., axis, None]).clamp(min=1e-6)
