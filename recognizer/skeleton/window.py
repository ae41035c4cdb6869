"""From a clip to fixed-size windows, by timestamp."""

from dataclasses import dataclass

import torch
from torch import Tensor

from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layout import Layout
from recognizer.skeleton.retarget import retarget


@dataclass(frozen=True)
class Preprocessing:
    """What a network is shown. A checkpoint stores it."""

    layout: Layout
    dimensions: int = 2
    seconds: float = 2.0
    frames: int = 24
    people: int = 1
    min_confidence: float = 0.5

    def joints(self, clip: Clip) -> tuple[Tensor, Tensor]:
        """The clip on this layout: (T, M, V, D) points and (T, M, V), true where one is seen."""
        if self.dimensions == 2:
            points, confidence = clip.picture_points()
        elif clip.world is not None:
            points, confidence = clip.world, clip.confidence
        else:
            raise ValueError("its joints are 2D, and the model needs 3D")
        moved, sure = retarget(
            torch.from_numpy(points[: self.people]).float(),
            torch.from_numpy(confidence[: self.people]).float(),
            clip.layout,
            self.layout,
        )
        missing = self.people - len(moved)
        moved = torch.cat([moved, moved.new_zeros(missing, *moved.shape[1:])])
        sure = torch.cat([sure, sure.new_zeros(missing, *sure.shape[1:])])
        return moved.transpose(0, 1), sure.transpose(0, 1) >= self.min_confidence

    def offsets(self) -> Tensor:
        """(frames,) seconds before a window's end, oldest first."""
        return torch.linspace(-self.seconds, 0, self.frames, dtype=torch.float64)


def resample(times: Tensor, points: Tensor, seen: Tensor, at: Tensor) -> tuple[Tensor, Tensor]:
    """Interpolate (T, ..., D) points at any array of times. Outside the clip, its ends are held.

    A joint is seen where it is seen in the nearer frame, and is never mixed with a missing one.
    """
    after = torch.searchsorted(times, at.contiguous()).clamp(max=len(times) - 1)
    before = (after - 1).clamp(min=0)
    share = ((at - times[before]) / (times[after] - times[before]).clamp(min=1e-9)).clamp(0, 1)
    share = share.float().view(*at.shape, *[1] * (seen.dim() - 1))
    late, early = share * seen[after], (1 - share) * seen[before]
    total = late + early
    mixed = points[before].lerp(points[after], (late / total.clamp(min=1e-9))[..., None])
    return mixed, total >= 0.5
