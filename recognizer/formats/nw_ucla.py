"""NW-UCLA's `.json` files."""

from typing import Any

import numpy as np

from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import KINECT20

FPS = 13  # by the people's gait


def from_json(content: dict[str, Any], fps: float | None = None) -> Clip:
    points = np.array(content["skeletons"], float).reshape(-1, len(KINECT20), 3)
    return Clip.from_kinect(KINECT20, points, np.arange(len(points)) / (fps or FPS))
