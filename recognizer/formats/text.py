"""Text files, however they were saved."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from charset_normalizer import from_path

from recognizer.skeleton.clip import Floats

_SEPARATOR = re.compile(r"\s*[,;|]\s*|\s+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)


def read_text(path: Path) -> str:
    if (text := from_path(path).best()) is None:
        raise ValueError("not a text file")
    return str(text)


def _lines(text: str) -> Iterator[str]:
    return (found[1] for found in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text))


def read_lines(path: Path) -> Iterator[str]:
    """Those that are not empty."""
    return (line for line in _lines(read_text(path)) if line.strip())


def read_rows(path: Path, fewest: int) -> Iterator[tuple[int, list[str]]]:
    """Each filled line's number and cells, for a table of `fewest` columns or more.

    Where commas are not the separator, they are decimal marks.
    """
    text = read_text(path)
    sample = max(islice(_lines(text), 200), key=lambda line: len(_NUMBER.findall(line)), default="")
    separator = next((mark for mark in ";\t|" if sample.count(mark) >= fewest - 1), None)
    if not separator and "," in sample and (", " in sample or len(sample.split()) < fewest):
        separator = ","
    for number, line in enumerate(_lines(text), 1):
        line = line if separator == "," else line.replace(",", ".")
        cells = next(csv.reader([line], delimiter=separator), []) if separator else line.split()
        if any(map(str.strip, cells)):
            yield number, cells


def read_json(path: Path) -> Any:
    try:  # The hook lets other threads, such as a window's, run during a long parse.
        return json.loads(path.read_bytes(), object_hook=lambda one: one)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from None


def read_table(path: Path, columns: int, extra: int = 0) -> Floats:
    """(rows, columns) numbers. Titles, headers, empty rows and `extra` last cells are dropped."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = _SEPARATOR.split(line.replace('"', "").strip().rstrip(",;| "))
        words = [cell for cell in cells[:columns] if not _NUMBER.fullmatch(cell)]
        if cells == [""] or (not rows and 2 * len(words) >= len(cells)):
            continue
        if words:
            raise ValueError(f"line {number}: {words[0]!r} is not a number")
        if not columns <= len(cells) <= columns + extra:
            raise ValueError(
                f"line {number}: {len(cells)} values where {columns} belong"
                " (a decimal mark must be a point)"
            )
        rows.append([float(cell) for cell in cells[:columns]])
    if rows[:1] == [list(range(columns))]:  # a header that numbers the columns
        del rows[0]
    if not rows:
        raise ValueError(f"no rows of {columns} numbers")
    return np.array(rows)
