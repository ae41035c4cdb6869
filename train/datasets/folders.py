"""A user's own set: DIR/<label>/<clips>, or DIR/<label>/<person>/<clips>."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from recognizer import formats
from recognizer.formats import arrays
from recognizer.labels import NOT_ACTIONS
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layout import Layout
from train.datasets import readers, videos
from train.datasets.items import Item


def labelled_files(root: Path, layout: Layout | None) -> list[Path]:
    """A bare array says nothing about its joints, so it counts only with a layout."""
    suffixes = (*formats.LOADERS, *videos.SUFFIXES, *([".npy"] if layout else []))
    return [
        path
        for path in sorted(root.glob("*/**/*"))
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
    ]


def items(root: Path, files: Sequence[Path], layout: Layout | None) -> Iterator[Item]:
    for path in files:
        label, *person, _ = path.relative_to(root).parts
        label = label.lower() if label.lower() in NOT_ACTIONS else label
        read = partial(_clip, path, layout)
        yield Item(str(path), label, 0, person[0] if person else "", {"all": "train"}, read)


def _clip(path: Path, layout: Layout | None) -> Clip:
    if layout is None or path.suffix.lower() != ".npy":
        return readers.any_clip(path).clip
    points = np.array(np.load(path, "r"), np.float32, ndmin=4)
    if points.ndim != 4 or points.shape[2:] not in ((len(layout), 2), (len(layout), 3)):
        raise ValueError(f"expected (frames, {len(layout)}, 2 or 3), found {points.shape[1:]}")
    if points.shape[-1] == 3:
        return arrays.from_metres(layout, points)
    return arrays.from_pixels(layout, points, points.any(-1) * 1.0)
