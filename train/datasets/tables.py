"""Text files of numbers, however they were saved."""

import re
from pathlib import Path

import numpy as np
from charset_normalizer import from_path

from recognizer.skeleton.clip import Floats

_CELL = re.compile(r"[^\s,;|\"']+")


def read_text(path: Path) -> str:
    if (text := from_path(path).best()) is None:
        raise ValueError("not a text file")
    return str(text)


def read_table(path: Path, columns: int, extra: int = 0) -> Floats:
    """(rows, columns) numbers. Titles, headers, empty rows and `extra` last cells are dropped."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = _CELL.findall(line)
        try:
            row = [float(cell) for cell in cells[:columns]]
        except ValueError as error:
            if rows:
                raise ValueError(f"line {number}: {error}") from error
            continue
        if not row or (not rows and row == list(range(columns))):
            continue
        if not columns <= len(cells) <= columns + extra:
            raise ValueError(
                f"line {number}: {len(cells)} values where {columns} belong"
                " (a decimal mark must be a point)"
            )
        rows.append(row)
    if not rows:
        raise ValueError(f"no rows of {columns} numbers")
    return np.array(rows)
