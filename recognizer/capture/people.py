"""Frames in, the two tracked people out."""

from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from recognizer.capture.frame import Frame, Picture
from recognizer.capture.pose import PoseEstimator
from recognizer.capture.tracker import Tracker
from recognizer.skeleton.clip import Clip, Floats

_TRUNK = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")
_SPOTS = np.array(
    [
        np.outer((1 - down, down), (1 - over, over)).ravel()
        for down in (0.1, 0.3, 0.5, 0.7)
        for over in (0.3, 0.5, 0.7)
    ]
)


def _looks(everybody: Clip, picture: Picture) -> Floats:
    """(M, 3): the colour of each person's trunk."""
    assert everybody.image is not None
    corners = everybody.image[:, 0, [everybody.layout.index(joint) for joint in _TRUNK], :2]
    size = np.array(picture.shape[1::-1]) - 1
    spots = (np.nan_to_num(_SPOTS @ corners).clip(0, 1) * size).astype(int)
    return picture[spots[..., 1], spots[..., 0]].mean(1)


def poses(
    frames: Iterable[Frame], task_file: Path | None = None
) -> Generator[tuple[Frame, Clip], None, None]:
    """Each frame with its one-frame clip. MediaPipe is loaded before the first frame is taken."""
    tracker = Tracker()
    with closing(PoseEstimator(task_file)) as estimator:
        for frame in frames:
            everybody = estimator.find(frame)
            yield frame, tracker.follow(everybody, _looks(everybody, frame.picture))
