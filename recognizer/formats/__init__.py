"""Skeleton files. Each format is a module; those that hold many clips give `entries`."""

from pathlib import Path

import numpy as np

from recognizer.errors import reading
from recognizer.formats import kinetics, ntu, nw_ucla, recording, utd_mhad
from recognizer.formats.text import read_json
from recognizer.skeleton.clip import Clip


def _json(path: Path, fps: float | None) -> Clip:
    content = read_json(path)
    return (nw_ucla if "skeletons" in content else kinetics).from_json(content, fps)


LOADERS = {
    recording.SUFFIX: recording.load,
    ".mat": utd_mhad.load,
    ".skeleton": ntu.load,
    ".json": _json,
}
LARGEST = 2**30  # bytes: ten hours of recording at 30 frames a second


def is_skeleton_file(path: Path) -> bool:
    return path.suffix.lower() in LOADERS


def load(path: Path, fps: float | None = None) -> Clip:
    """Open any skeleton file. `fps` is for formats that store no rate."""
    with reading(path):
        if not is_skeleton_file(path):
            raise ValueError(f"skeleton files end in {' or '.join(LOADERS)}")
        if path.stat().st_size > LARGEST:
            raise ValueError(f"skeleton files are limited to {LARGEST >> 30} GB")
        clip = LOADERS[path.suffix.lower()](path, fps)
        if len(clip) == 0:
            raise ValueError("it has no frames")
        if not (np.isfinite(clip.times).all() and (np.diff(clip.times) > 0).all()):
            raise ValueError("its timestamps do not increase")
        return clip
