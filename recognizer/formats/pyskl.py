"""The `.pkl` of pyskl and mmaction2."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from recognizer.formats import arrays
from recognizer.formats.pickles import read_pickle
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layout import Layout


def entries(
    path: Path, layout: Layout | None = None
) -> tuple[list[arrays.Entry], dict[str, set[str]]]:
    """The clips, and the names in each of the file's lists. A pickle can only be read whole."""
    content = read_pickle(path)
    if not isinstance(content, dict) or "annotations" not in content:
        raise ValueError("expected pyskl's `split` and `annotations`")
    found = [
        arrays.Entry(str(one["frame_dir"]), int(one["label"]), partial(_clip, one, layout))
        for one in content["annotations"]
    ]
    return found, {name: set(map(str, names)) for name, names in content["split"].items()}


def _clip(annotation: dict[str, Any], layout: Layout | None) -> Clip:
    points = np.array(annotation["keypoint"], np.float32)
    if points.ndim != 4 or points.shape[-1] not in (2, 3) or not points.size:
        raise ValueError(f"expected keypoints of (M, T, V, 2 or 3), found {points.shape}")
    layout = arrays.layout_of(points.shape[2], layout)
    if points.shape[-1] == 3:
        return arrays.from_metres(layout, points[:2])
    scores = np.array(annotation.get("keypoint_score", points.any(-1)), np.float32)
    best = np.argsort(-np.nansum(scores, (1, 2)), kind="stable")[:2]
    height, width = annotation.get("img_shape", (0, 0))
    return arrays.from_pixels(
        layout, points[best], scores[best], (float(height), float(width)) if height else None
    )
