"""NW-UCLA's `.json` files."""

from typing import Any

import numpy as np

from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import KINECT20

FPS = 13  # by the people's gait


def from_json(content: dict[str, Any]) -> Clip:
    points = np.array(content["skeletons"], float, ndmin=3)
    if points.shape[1:] != (len(KINECT20), 3):
        raise ValueError(f"expected frames × 20 joints × 3, found {points.shape}")
    return Clip.from_kinect(KINECT20, points, FPS)
