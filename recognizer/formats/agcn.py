"""ST-GCN's and 2s-AGCN's `*_data*.npy`, beside a `*_label.pkl`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from recognizer.formats import arrays, kinetics
from recognizer.formats.pickles import read_pickle
from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.layout import Layout
from recognizer.skeleton.layouts import OPENPOSE18


def label_file(path: Path) -> Path:
    return path.with_name(re.sub(r"_data.*", "_label.pkl", path.name))


def entries(path: Path, layout: Layout | None = None) -> Iterator[arrays.Entry]:
    names, labels = read_pickle(label_file(path))
    with path.open("rb") as file:
        clips = arrays.rows(file)
        for name, label in zip(names, labels, strict=True):
            if (row := next(clips, None)) is None:
                raise ValueError(f"it has fewer clips than {label_file(path).name} has labels")
            if row.ndim != 4 or len(row) not in (2, 3):
                raise ValueError(f"expected clips of (3, T, V, M), found {row.shape}")
            known = arrays.layout_of(row.shape[2], layout)
            yield arrays.Entry(str(name), int(label), partial(_clip, row, known))
        if next(clips, None) is not None:
            raise ValueError(f"it has more clips than {label_file(path).name} has labels")


def _clip(row: Floats, layout: Layout) -> Clip:
    values = arrays.unpadded(row.transpose(3, 1, 2, 0))
    if values.shape[-1] == 2:
        return arrays.from_pixels(layout, values, values.any(-1) * 1.0)
    if layout == OPENPOSE18:
        points = values[..., :2] + 0.5
        if _upside_down(values):  # Some converters turn y upwards.
            points[..., 1] = 1 - points[..., 1]
        times = np.arange(values.shape[1]) / kinetics.FPS
        return Clip.from_picture(layout, points, values[..., 2], times, kinetics.ASPECT)
    if "spine" in layout.joints and not values[0, :, layout.index("spine")].any():
        values = values[..., [0, 2, 1]] * (1, 1, -1)  # 2s-AGCN has turned the spine onto z.
    return arrays.from_metres(layout, values)


def _upside_down(values: Floats) -> bool:
    nose, neck = (values[:, :, OPENPOSE18.index(joint)] for joint in ("nose", "neck"))
    return bool(((nose - neck)[..., 1] * nose[..., 2] * neck[..., 2]).sum() > 0)
