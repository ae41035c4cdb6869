"""Random numbers and rotations for batches of bodies, on any device."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import interpolate, normalize

from train.body import BODY


class Dice:
    """Draws with one row for each body in a batch."""

    def __init__(self, batch: Tensor) -> None:
        self._count, self._device = len(batch), batch.device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(self._count, *shape, device=self._device)

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(self._count, *shape, device=self._device)

    def chance(self, probability: float | Tensor, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability

    def drift(self, frames: int, knots: int, channels: int) -> Tensor:
        """(N, frames, channels) of smooth noise with a spread of about 1."""
        return (self.normal(1, channels, knots) @ _spline(knots, frames, self._device)).mT


@cache
def _spline(knots: int, frames: int, device: torch.device) -> Tensor:
    """(knots, frames) weights of bicubic interpolation."""
    ones = torch.eye(knots, device=device)[None, ..., None]
    return interpolate(ones, (frames, 1), mode="bicubic", align_corners=True)[0, ..., 0]


def turn(points: Tensor, axis: str, degrees: Tensor) -> Tensor:
    """Rotate (..., 3) points about an axis. `degrees` broadcasts against (...)."""
    a, b = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    cos, sin = degrees.deg2rad().cos(), degrees.deg2rad().sin()
    parts = list(points.unbind(-1))
    parts[a], parts[b] = cos * parts[a] - sin * parts[b], sin * parts[a] + cos * parts[b]
    return torch.stack(torch.broadcast_tensors(*parts), -1)


def joint(points: Tensor, name: str) -> Tensor:
    """(..., 1, 3), to broadcast against all joints."""
    return points[..., BODY.index(name), None, :]


def middle(points: Tensor, part: str) -> Tensor:
    """(..., 1, 3) between a part's left and right."""
    return (joint(points, f"left_{part}") + joint(points, f"right_{part}")) / 2


def among(points: Tensor, *parts: str) -> Tensor:
    """(V, 1): 1 for the joints of these parts."""
    mask = points.new_zeros(len(BODY), 1)
    mask[BODY.find(*parts)] = 1
    return mask


def facing_camera(points: Tensor) -> Tensor:
    """(N, T, V, 3) about the mean neck, turned so that on average the body faces along -z."""
    points = points - joint(points, "neck").mean(1, keepdim=True)
    across = (joint(points, "left_shoulder") - joint(points, "right_shoulder")).mean(
        1, keepdim=True
    )
    return turn(points, "y", torch.atan2(across[..., 2], across[..., 0]).rad2deg())


def forward(points: Tensor) -> Tensor:
    """(..., 1, 3): the way that the chest points."""
    across = joint(points, "left_shoulder") - joint(points, "right_shoulder")
    return normalize(
        torch.linalg.cross(across, joint(points, "neck") - middle(points, "hip")), dim=-1
    )
