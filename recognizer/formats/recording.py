"""The project's own recording: all that MediaPipe found, and no pixels.

A line of JSON, then one fixed-size record a frame, so a file can be written as it goes and a cut
one loses only its last frame.
"""

import json
from pathlib import Path

import numpy as np

from recognizer.files import replacing
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import MEDIAPIPE33

SUFFIX = ".eegcn"
VERSION = 1
_FORMAT = "eegcn-recording"
_MOST_PEOPLE = 16


def _record(people: int) -> np.dtype[np.void]:
    joints = (people, len(MEDIAPIPE33))
    return np.dtype(
        [
            ("time", "<f8"),
            ("confidence", "<f4", joints),
            ("image", "<f4", (*joints, 3)),
            ("world", "<f4", (*joints, 3)),
        ]
    )


def save(clip: Clip, path: Path) -> None:
    if clip.layout != MEDIAPIPE33 or clip.image is None or clip.world is None:
        raise ValueError("a recording needs MediaPipe's image and world landmarks")
    people = len(clip.confidence)
    header = {"format": _FORMAT, "version": VERSION, "people": people}
    header |= {"aspect": clip.aspect, "synthetic": clip.synthetic}
    records = np.empty(len(clip), _record(people))
    records["time"] = clip.times
    for name in ("confidence", "image", "world"):
        records[name] = getattr(clip, name).swapaxes(0, 1)
    with replacing(path) as file:
        file.write(json.dumps(header).encode() + b"\n")
        file.write(records.tobytes())


def load(path: Path, fps: float | None = None) -> Clip:
    """A recording has its own timestamps, so `fps` is not used."""
    with path.open("rb") as file:
        line = file.readline(4096)
        if _FORMAT.encode() not in line:
            raise ValueError("not an EE-GCN Live recording")
        header = json.loads(line)
        if header["version"] != VERSION:
            raise ValueError(f"recording format {header['version']} needs a newer EE-GCN Live")
        if not (1 <= header["people"] <= _MOST_PEOPLE and 0.01 < header["aspect"] < 100):
            raise ValueError("its header is damaged")
        records = np.fromfile(file, _record(header["people"]))
    confidence, image, world = (records[n].swapaxes(0, 1) for n in ("confidence", "image", "world"))
    known = np.isfinite(confidence) & np.isfinite(image).all(-1) & np.isfinite(world).all(-1)
    return Clip(
        MEDIAPIPE33,
        records["time"].astype(np.float64),
        np.where(known, confidence, 0),
        np.where(known[..., None], image, 0),
        np.where(known[..., None], world, 0),
        header["aspect"],
        bool(header["synthetic"]),
    )
