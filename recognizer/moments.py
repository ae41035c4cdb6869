"""Any source as a stream of poses: the start of the pipeline."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from recognizer.capture.frame import Frame, Picture
from recognizer.capture.live import newest, paced
from recognizer.errors import reading
from recognizer.options import Camera
from recognizer.skeleton.clip import Clip

_FROZEN = 3.0  # seconds of silence after which a camera is lost
_SKELETON_PIECE, _VIDEO_PIECE = 512, 16  # frames; the network is faster on batches
_PAUSE = 1 / 30  # seconds between the rounds of a loop


@dataclass(frozen=True, eq=False)
class Moment:
    pose: Clip  # one frame
    picture: Picture | None
    captured: float  # by time.perf_counter


def pieces(source: Path | Clip, pose_model: Path | None = None) -> Generator[Clip, None, None]:
    """Every frame of a video or a clip, a few at a time, as fast as they come."""
    if isinstance(source, Clip):
        yield from (source[i : i + _SKELETON_PIECE] for i in range(0, len(source), _SKELETON_PIECE))
        return
    from recognizer.capture.people import poses  # MediaPipe takes a second to import.
    from recognizer.capture.video import video_frames

    with closing(video_frames(source)) as frames, closing(poses(frames, pose_model)) as found:
        while some := [pose for _, pose in islice(found, _VIDEO_PIECE)]:
            yield Clip.join(some)


def moments(
    source: Camera | Path | Clip,
    stop: threading.Event,
    pose_model: Path | None = None,
    preview: Callable[[Picture], None] = lambda picture: None,
) -> Generator[Moment, None, None]:
    """The newest frame each time, until `stop` is set. A video or a clip loops in real time.

    The capture thread calls `preview` with every picture, even if MediaPipe skips it.
    """
    if isinstance(source, Clip):
        for pose in paced(_looped_poses(source), lambda one: float(one.times[0]), stop):
            yield Moment(pose, None, time.perf_counter())
        return
    from recognizer.capture.cameras import camera_frames
    from recognizer.capture.people import poses

    if isinstance(source, Camera):
        frames = newest(_previewed(camera_frames(source), preview), stop, _FROZEN)
    else:
        due = paced(_looped_frames(source), lambda frame: frame.time, stop)
        frames = newest(_previewed((Frame(f.time, f.picture) for f in due), preview), stop)
    with reading(source), closing(frames), closing(poses(frames, pose_model, True)) as found:
        for frame, pose in found:
            yield Moment(pose, frame.picture, frame.captured)


def _previewed(
    frames: Generator[Frame, None, None], preview: Callable[[Picture], None]
) -> Generator[Frame, None, None]:
    with closing(frames):
        for frame in frames:
            preview(frame.picture)
            yield frame


def _looped_poses(clip: Clip) -> Iterator[Clip]:
    while True:
        yield from (clip[i : i + 1] for i in range(len(clip)))
        clip = replace(clip, times=clip.times + max(clip.duration, _PAUSE))


def _looped_frames(path: Path) -> Iterator[Frame]:
    from recognizer.capture.video import video_frames

    last = -_PAUSE
    while True:
        start = last + _PAUSE
        for frame in video_frames(path):
            yield Frame(last := start + frame.time, frame.picture)
