"""What the files that hold many clips have in common."""

import math
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np
from numpy.lib import format as npy

from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.layout import Layout
from recognizer.skeleton.layouts import COCO17, KINECT20, MEDIAPIPE33, NTU25, OPENPOSE18

FPS = 30  # None of them stores a rate.
DISTANCE = np.array([0, 0, 3], np.float32)  # Centred skeletons are put this far from the sensor.
_BY_JOINTS = {len(layout): layout for layout in (NTU25, KINECT20, OPENPOSE18, COCO17, MEDIAPIPE33)}
_LARGEST_ROW = 2**28  # bytes


class Entry(NamedTuple):
    name: str
    label: int
    read: Callable[[], Clip]


def layout_of(joints: int, given: Layout | None) -> Layout:
    """The user's layout if it has this many joints, or else the usual one that has."""
    if given and len(given) == joints:
        return given
    if joints not in _BY_JOINTS:
        raise ValueError(f"no known layout has {joints} joints; describe it in a --layout file")
    return _BY_JOINTS[joints]


def rows(file: IO[bytes]) -> Iterator[Floats]:
    """An open `.npy`, one row at a time, so that its size does not matter."""
    version = npy.read_magic(file)  # type: ignore[no-untyped-call]
    header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    (count, *shape), fortran, dtype = header(file)  # type: ignore[no-untyped-call]
    size = math.prod(shape) * dtype.itemsize
    if fortran or dtype.kind not in "fiub" or not 0 < size <= _LARGEST_ROW:
        raise ValueError("expected an array of numbers in C order, with rows of up to 256 MB")
    for _ in range(count):
        if len(data := file.read(size)) < size:
            raise ValueError("it ends before its last clip")
        yield np.frombuffer(data, dtype).reshape(shape).astype(np.float32)


def unpadded(values: Floats) -> Floats:
    """(M, T, V, C) without trailing zeros, repeats of itself, and empty or copied people."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    values = values[:, : np.flatnonzero(values.any((0, 2, 3))).max(initial=0) + 1]
    people = [p for i, p in enumerate(values) if p.any() and not (i and (p == values[0]).all())]
    people = [_one_period(person) for person in people] or [values[0]]
    frames = max(map(len, people))  # They were looped one by one.
    return np.stack([np.pad(p, ((0, frames - len(p)), (0, 0), (0, 0))) for p in people])


def _one_period(person: Floats) -> Floats:
    for period in np.flatnonzero((person[1:] == person[0]).all((1, 2))) + 1:
        if (person[period:] == person[:-period]).all():
            return person[:period]
    return person


def from_metres(layout: Layout, points: Floats) -> Clip:
    """(M, T, V, 3) in the Kinect's axes, centred or not. An all-zero body is nobody."""
    there = np.nan_to_num(points).any((2, 3), keepdims=True)
    centred = there.any() and np.nanmedian(points[there[..., 0, 0]][..., 2]) < 0.5
    points = points + DISTANCE * there * centred
    return Clip.from_kinect(layout, points, np.arange(points.shape[1]) / FPS)


def from_pixels(
    layout: Layout, points: Floats, scores: Floats, size: tuple[float, float] | None = None
) -> Clip:
    """(M, T, V, 2). Without the picture's (height, width), it is taken to be just large enough."""
    if size is None:
        shown = points[(scores > 0) & np.isfinite(points).all(-1)]
        points = points - shown.min(0, initial=0)
        size = (side := float(np.ptp(np.append(shown, 0))) or 1.0), side
    times = np.arange(points.shape[1]) / FPS
    return Clip.from_picture(layout, points / size[::-1], scores, times, size[1] / size[0])
