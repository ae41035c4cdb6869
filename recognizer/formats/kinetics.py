"""Kinetics-skeleton's `.json` files."""

from typing import Any

import numpy as np

from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import OPENPOSE18

FPS, ASPECT = 30, 340 / 256
_MOST_FRAMES = 100_000


def from_json(content: dict[str, Any], fps: float | None = None) -> Clip:
    """People aren't tracked, so each frame has its two best-scored, the best first."""
    numbers = [int(frame["frame_index"]) for frame in content["data"]]
    if not all(1 <= number <= _MOST_FRAMES for number in numbers):
        raise ValueError(f"frames are numbered from 1 to {_MOST_FRAMES:,}")
    scores = np.zeros((2, max(numbers, default=0), len(OPENPOSE18)), np.float32)
    points = np.zeros((*scores.shape, 2), np.float32)
    for number, frame in zip(numbers, content["data"], strict=True):
        ranked = sorted(frame["skeleton"], key=lambda person: -sum(person["score"]))
        for row, person in enumerate(ranked[:2]):
            points[row, number - 1] = np.reshape(person["pose"], (len(OPENPOSE18), 2))
            scores[row, number - 1] = person["score"]
    times = np.arange(scores.shape[1]) / (fps or FPS)
    return Clip.from_picture(OPENPOSE18, points, scores, times, ASPECT)
