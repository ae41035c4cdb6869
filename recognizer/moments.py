"""Any source as a stream of poses: the start of the pipeline."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from recognizer import formats
from recognizer.capture.live import newest, paced
from recognizer.capture.sources import Frame, Picture, camera_frames, camera_name, video_frames
from recognizer.errors import reading
from recognizer.formats import recording
from recognizer.options import Source
from recognizer.skeleton.clip import Clip

_PIECE = 32  # frames of a skeleton file in a moment, unless it is being played
_FROZEN = 3.0  # seconds of silence after which a camera is lost


@dataclass(frozen=True, eq=False)
class Moment:
    pose: Clip  # the followed person in one frame, or in a piece of a skeleton file
    picture: Picture | None
    captured: float  # by time.perf_counter


def name_of(source: Source) -> str:
    return camera_name(source) if isinstance(source, int) else str(source)


def through_mediapipe(source: Source) -> bool:
    if isinstance(source, int) or not formats.is_skeleton_file(source):
        return True
    return source.suffix.lower() == recording.SUFFIX


def _previewed(
    frames: Generator[Frame, None, None], preview: Callable[[Picture], None]
) -> Generator[Frame, None, None]:
    with closing(frames):
        for frame in frames:
            preview(frame.picture)
            yield frame


def moments(
    source: Source,
    fps: float | None = None,
    pose_model: Path | None = None,
    play: threading.Event | None = None,
    preview: Callable[[Picture], None] = lambda picture: None,
) -> Generator[Moment, None, None]:
    """A file gives every frame, as fast as it can. A camera gives its newest frame each time.

    With `play`, a file behaves like a camera, and setting that event ends either. Their capture
    thread calls `preview` with every picture, also those that MediaPipe is too slow for.
    """
    stop = play or threading.Event()
    if isinstance(source, Path) and formats.is_skeleton_file(source):
        clip = formats.load(source, fps)
        step = 1 if play else _PIECE
        pieces = (clip[i : i + step] for i in range(0, len(clip), step))
        for pose in paced(pieces, lambda one: float(one.times[0]), stop) if play else pieces:
            yield Moment(pose, None, time.perf_counter())
        return

    from recognizer.capture.people import poses  # MediaPipe takes a second to import.

    if isinstance(source, int):
        frames = newest(_previewed(camera_frames(source), preview), stop, _FROZEN)
    elif play:
        due = paced(video_frames(source), lambda frame: frame.time, stop)
        fresh = (Frame(frame.time, frame.picture) for frame in due)
        frames = newest(_previewed(fresh, preview), stop)
    else:
        frames = video_frames(source)
    with reading(name_of(source)), closing(frames), closing(poses(frames, pose_model)) as found:
        for frame, pose in found:
            yield Moment(pose, frame.picture, frame.captured)
