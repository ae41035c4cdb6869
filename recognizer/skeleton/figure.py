"""A pose as it is drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.layout import Layout

if TYPE_CHECKING:
    from recognizer.skeleton.window import Preprocessing

_SAMPLES = 300  # frames that decide how large a room is


@dataclass(frozen=True, eq=False)
class Room:
    """The space that a clip's people move in, in metres from the sensor."""

    centre: Floats  # (3,)
    reach: Floats  # (3,) from the centre to the farthest joints
    away: Floats | None  # (M,) each person's distance, for a clip that only has a picture

    @classmethod
    def of(cls, clip: Clip) -> Room:
        from recognizer.skeleton.conversion import distances, in_space  # These import torch.

        frames = np.flatnonzero(clip.confidence.any((0, 2)))
        some = clip[frames[:: len(frames) // _SAMPLES + 1]]
        away = None if clip.image is None else distances(some)
        placed = in_space(some, away)
        assert placed.world is not None
        points = placed.world[placed.confidence >= min(0.5, placed.confidence.max(initial=1e-6))]
        low, high = np.percentile(points, (0.5, 99.5), axis=0) if len(points) else np.eye(3)[:2]
        return cls((low + high) / 2, np.maximum(high - low, 1e-3) / 2, away)

    def project(self, points: Floats, yaw: float, pitch: float) -> Floats:
        """(..., 3) to (..., 2) metres on a screen through the centre, after turning by degrees."""
        (c, cp), (s, sp) = np.cos(angles := np.radians([yaw, pitch])), np.sin(angles)
        turn = np.array([[c, 0, -s], [-sp * s, cp, -sp * c], [cp * s, sp, cp * c]])
        turned = (points - self.centre) @ turn.T
        eye = max(float(self.centre[2]), 4 * float(np.linalg.norm(self.reach)))
        return turned[..., :2] * eye / np.maximum(eye + turned[..., 2:], 0.1 * eye)


@dataclass(frozen=True, eq=False)
class Figure:
    """Everybody in one frame, on a model's joints."""

    layout: Layout
    points: Floats  # (M, V, 2) fractions of the picture; in a room, (M, V, 3) metres
    seen: Floats  # (M, V) 1 or 0
    aspect: float
    room: Room | None = None

    @classmethod
    def of(cls, pose: Clip, model: Preprocessing, room: Room | None = None) -> Figure:
        from recognizer.skeleton.conversion import in_picture, in_space, on_layout

        pose = on_layout(in_space(pose, room.away) if room else in_picture(pose), model.layout)
        points = pose.world if room else pose.image
        assert points is not None
        seen = pose.picture_points()[1][:, -1] >= model.min_confidence
        return cls(
            model.layout, points[:, -1, :, : 3 if room else 2], seen * 1.0, pose.aspect, room
        )
