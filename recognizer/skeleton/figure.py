"""A pose as it is drawn."""

from __future__ import annotations

from dataclasses import dataclass

from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.layout import Layout


@dataclass(frozen=True, eq=False)
class Figure:
    layout: Layout
    points: Floats  # (V, 2) fractions of the picture's width and height
    seen: Floats  # (V,) 1 or 0
    aspect: float

    @classmethod
    def of(cls, pose: Clip, layout: Layout) -> Figure:
        """The first person in the last frame, on a model's joints."""
        from recognizer.skeleton.window import Preprocessing  # Views import this without torch.

        points, seen = (x[0, 0].numpy() for x in Preprocessing(layout).joints(pose[-1:]))
        return cls(layout, points / (pose.aspect, 1), seen * 1.0, pose.aspect)
