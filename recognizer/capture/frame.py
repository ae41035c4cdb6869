"""A picture with its time."""

from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
_LONGEST_SIDE = 1280  # MediaPipe looks at 256 pixels, so more than this only costs time.


@dataclass(frozen=True, eq=False)
class Frame:
    time: float  # seconds since the first frame
    picture: Picture  # (H, W, 3) RGB
    captured: float = field(default_factory=perf_counter)


def working_size(width: float, height: float) -> tuple[int, int]:
    shrink = min(1, _LONGEST_SIDE / max(width, height))
    return max(1, round(width * shrink)), max(1, round(height * shrink))
