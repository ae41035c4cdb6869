"""Finding MediaPipe's 33 landmarks among the columns of a table."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from recognizer.formats.text import read_rows
from recognizer.skeleton.clip import Floats
from recognizer.skeleton.layouts import MEDIAPIPE33

AXES = ("x", "y", "z", "visibility")
HOLISTIC = 1662  # values in a row, of which the pose is the first 132
_JOINTS = len(MEDIAPIPE33)
_WIDTHS = (HOLISTIC, 4 * _JOINTS, 3 * _JOINTS)
_MOST_EXTRA = 6  # columns beside the landmarks, such as an index and a label
_TEXT = math.inf  # stands for a cell that is no number; an empty one is NaN
_AXIS_OF = {axis: i for i, axis in enumerate(AXES)} | {"v": 3, "vis": 3}
_BY_WORDS = {frozenset(joint.split("_")): i for i, joint in enumerate(MEDIAPIPE33.joints)}
_BY_WORDS |= {words | {"index"}: i for words, i in _BY_WORDS.items() if "foot" in words}


def read_landmarks(path: Path) -> Floats:
    """(T, 33, 3 or 4). A header that names the axes decides the order, and else the place does."""
    header: list[str] = []
    rows: list[Floats] = []
    lines: list[int] = []
    for line, cells in read_rows(path, min(_WIDTHS)):
        row = _numbers(cells)
        numbers, words = row[np.isfinite(row)], np.isinf(row).sum()
        counts = len(numbers) >= min(_WIDTHS) and (np.diff(numbers) == 1).all()  # pandas' header
        if words > len(numbers) or counts or (len(row) <= _MOST_EXTRA and not rows):
            header = cells if words >= min(_WIDTHS) else header or [""] * bool(counts)
        elif rows and len(row) != len(rows[0]):
            raise ValueError(f"line {line}: {len(row)} values where {len(rows[0])} belong")
        else:
            rows.append(row)
            lines.append(line)
    if not rows:
        raise ValueError("none of its coordinates is a number, or it is no table of landmarks")
    table = np.stack(rows)
    columns = _named(header) if len(header) == table.shape[1] else None
    values = table[:, _placed(table) if columns is None else columns]
    if len(faulty := np.flatnonzero(np.isinf(values).any((1, 2)))):
        raise ValueError(f"line {lines[faulty[0]]}: a landmark's value is not a number")
    if values.shape[-1] == 4 and (np.abs(values[..., 3] - 0.5) > 0.501).any():
        raise ValueError("expected x, y, z and a visibility from 0 to 1 for each landmark in turn")
    return values


def _numbers(cells: list[str]) -> Floats:
    try:
        return np.array(cells, np.float32)
    except ValueError:
        return np.array([_number(cell) for cell in cells], np.float32)


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan if cell.strip().lower() in ("", "na", "n/a", "none", "null") else _TEXT


def _named(header: list[str]) -> list[list[int]] | None:
    """Each landmark's columns, from names such as `x1`, `LEFT_WRIST.y` or `pose_0_visibility`."""
    found: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
    for column, name in enumerate(header):
        words = re.findall(r"[a-z]+|\d+", name.lower())
        if len(axes := [word for word in words if word in _AXIS_OF]) == 1:
            found[tuple(word for word in words if word != axes[0])][_AXIS_OF[axes[0]]] = column
    joints = [joint for joint, axes in found.items() if axes.keys() >= {0, 1, 2}][:_JOINTS]
    if len(joints) < _JOINTS:
        return None
    shared = set.intersection(*map(set, joints))
    own = {joint: frozenset(joint) - shared for joint in joints}
    joints.sort(key=lambda j: (_BY_WORDS.get(own[j], 0), [int(w) for w in j if w.isdecimal()]))
    axes_there = range(min(len(found[joint]) for joint in joints))
    return [[found[joint][axis] for axis in axes_there] for joint in joints]


def _placed(table: Floats) -> list[list[int]]:
    """Columns of text, whole numbers or rising times, on either side, are not landmarks."""
    total = table.shape[1]
    width = next((width for width in _WIDTHS if 0 <= total - width <= _MOST_EXTRA), None)
    if width is None:
        raise ValueError(f"its rows have {total} values, and MediaPipe's have 99, 132 or 1,662")
    real = np.nan_to_num(table, posinf=0, neginf=0)
    beside = (real == real.round()).all(0)
    beside |= (np.diff(real, axis=0) > 0).all(0) & (len(real) > 9)
    first = min(int(np.append(beside, False).argmin()), total - width)
    if not beside[first + width :].all():
        raise ValueError(f"cannot tell which {width} of its {total} columns are the landmarks")
    return (first + np.arange(min(width, 4 * _JOINTS))).reshape(_JOINTS, -1).tolist()
