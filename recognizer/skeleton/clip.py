"""People's joints over time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recognizer.skeleton.layout import Layout

Floats = NDArray[np.floating[Any]]
GONE = 0.5  # seconds of frames without a person after which they have left; less is bridged


def duration(times: Floats | Sequence[float]) -> float:
    """Seconds from the start of the first frame to the end of the last."""
    return float(times[-1] - times[0]) * len(times) / (len(times) - 1) if len(times) > 1 else 0.0


@dataclass(frozen=True, eq=False)
class Clip:
    """M people, T frames, V joints. A live frame is a clip with T = 1.

    Axes are those of an unmirrored camera: x to the right of the picture, y down, z away.
    Someone who faces it has their right hand at small x. A missing joint has confidence 0.

    times:       (T,) seconds, increasing
    confidence:  (M, T, V) from 0 to 1
    image:       (M, T, V, 2 or 3) fractions of the picture's width and height; then, from
                 MediaPipe, its relative depth
    world:       (M, T, V, 3) metres from the sensor; from MediaPipe, metres from the hips
    aspect:      the picture's width over its height
    synthetic:   the motion was generated, not recorded
    """

    layout: Layout
    times: Floats
    confidence: Floats
    image: Floats | None = None
    world: Floats | None = None
    aspect: float = 4 / 3
    synthetic: bool = False

    @classmethod
    def from_kinect(cls, layout: Layout, points: Floats, times: Floats) -> Clip:
        """From ([M,] T, V, 3) metres in the Kinect's mirror view, where y is up."""
        points = points.reshape(-1, *points.shape[-3:])
        known = np.isfinite(points).all(-1) & points.any(-1)
        world = np.where(known[..., None], points * (-1, -1, 1), 0).astype(np.float32)
        return cls(layout, times, known.astype(np.float32), world=world)

    @classmethod
    def from_picture(
        cls, layout: Layout, points: Floats, confidence: Floats, times: Floats, aspect: float
    ) -> Clip:
        """From (M, T, V, 2) fractions of a picture, in which a missing joint may be NaN."""
        known = np.isfinite(points).all(-1) & (confidence > 0)
        image = np.where(known[..., None], points, 0).astype(np.float32)
        sure = np.where(known, confidence, 0).clip(max=1).astype(np.float32)
        return cls(layout, times, sure, image, aspect=aspect)

    @classmethod
    def join(cls, clips: Sequence[Clip]) -> Clip:
        """Consecutive pieces of one source, end to end."""
        arrays = {
            name: np.concatenate([getattr(clip, name) for clip in clips], axis=1)
            for name in clips[0]._arrays()
        }
        return replace(clips[-1], times=np.concatenate([c.times for c in clips]), **arrays)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | NDArray[np.integer[Any]] | NDArray[np.bool_]) -> Clip:
        arrays = {name: getattr(self, name)[:, frames] for name in self._arrays()}
        return replace(self, times=self.times[frames], **arrays)

    def _arrays(self) -> list[str]:
        return [n for n in ("confidence", "image", "world") if getattr(self, n) is not None]

    @property
    def duration(self) -> float:
        return duration(self.times)

    def picture_points(self) -> tuple[Floats, Floats]:
        """(M, T, V, 2) in picture heights on both axes, and (M, T, V) confidence.

        Joints outside the picture are guesses, so they count as missing. A clip from a depth
        sensor is seen from where the sensor stood.
        """
        if self.image is None:
            assert self.world is not None
            rays = self.world[..., :2] / np.maximum(self.world[..., 2:], 0.1)
            return rays + np.array([self.aspect / 2, 0.5], np.float32), self.confidence
        fractions = self.image[..., :2]
        inside = ((fractions >= 0) & (fractions <= 1)).all(-1)
        return fractions * np.array([self.aspect, 1], np.float32), self.confidence * inside
