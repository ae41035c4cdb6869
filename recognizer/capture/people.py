"""Frames in, the followed person out."""

from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from recognizer.capture.pose import PoseEstimator
from recognizer.capture.sources import Frame
from recognizer.capture.tracker import Tracker
from recognizer.skeleton.clip import Clip


def poses(
    frames: Iterable[Frame], task_file: Path | None = None
) -> Generator[tuple[Frame, Clip], None, None]:
    """Each frame with its one-frame clip. MediaPipe is loaded before the first frame is taken."""
    tracker = Tracker()
    with closing(PoseEstimator(task_file)) as estimator:
        for frame in frames:
            yield frame, tracker.follow(estimator.find(frame))
