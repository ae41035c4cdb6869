"""Cameras and video files as streams of timestamped pictures."""

import os
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

# Failures are reported by the exceptions below, in one line. OpenCV reads these on import.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras
from numpy.typing import NDArray

from recognizer.errors import InputError, reading

Picture = NDArray[np.uint8]
_TEXT = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg would play a .txt file as scrolling text.
LONGEST_SIDE = 1280  # MediaPipe looks at 256 pixels, so more than this only costs time.


@dataclass(frozen=True, eq=False)
class Frame:
    time: float  # seconds since the first frame
    picture: Picture  # (H, W, 3) RGB
    captured: float = field(default_factory=perf_counter)


def camera_name(index: int) -> str:
    return f"camera {index % 100}"  # OpenCV keeps its back end in the hundreds.


def first_camera() -> int | None:
    """The index of the first camera that opens. Indices have gaps, so the system is asked."""
    for camera in enumerate_cameras():
        capture = cv2.VideoCapture(camera.index)
        opened = capture.isOpened()
        capture.release()
        if opened:
            return int(camera.index)
    return None


def camera_frames(index: int) -> Generator[Frame, None, None]:
    """Frames until the generator is closed, which frees the camera."""
    capture = cv2.VideoCapture(index)
    try:
        if not capture.isOpened():
            raise InputError(
                f"{camera_name(index)}: cannot be opened (absent, in use or not permitted)"
            )
        start = perf_counter()
        while (picture := _read(capture)) is not None:
            yield Frame(perf_counter() - start, picture)
        raise InputError(f"{camera_name(index)}: stopped sending pictures")
    finally:
        capture.release()


def video_frames(path: Path) -> Generator[Frame, None, None]:
    """Every frame of a video, upright, with the file's own timestamps."""
    with reading(path):
        path.open("rb").close()
    # An absolute path is never taken for a URL.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate = capture.get(cv2.CAP_PROP_FPS)
        last = None
        is_text = capture.get(cv2.CAP_PROP_FOURCC) == _TEXT
        while not is_text and (picture := _read(capture)) is not None:
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if last is not None and stamp <= last:
                stamp = last + 1 / (rate if rate > 0 else 30)
            yield Frame(last := stamp, picture)
        if last is None:
            raise InputError(f"{path}: not a video or skeleton file that can be read")
    finally:
        capture.release()


def _read(capture: cv2.VideoCapture) -> Picture | None:
    ok, picture = capture.read()
    if not ok:
        return None
    if (shrink := LONGEST_SIDE / max(picture.shape)) < 1:
        picture = cv2.resize(picture, None, fx=shrink, fy=shrink)
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8)
