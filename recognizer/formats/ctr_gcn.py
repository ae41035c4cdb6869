"""CTR-GCN's `.npz`: `x_train`, `y_train`, `x_test` and `y_test`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from recognizer.formats import arrays
from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.layout import Layout


def entries(path: Path, part: str, layout: Layout | None = None) -> Iterator[arrays.Entry]:
    """`part` is train or test. The clips have no names, so they are numbered."""
    with ZipFile(path) as file, file.open(f"x_{part}.npy") as x, file.open(f"y_{part}.npy") as y:
        for i, (row, one_hot) in enumerate(zip(arrays.rows(x), arrays.rows(y), strict=True)):
            if row.ndim != 2 or row.shape[1] % 6 or one_hot.ndim != 1:
                raise ValueError("expected clips of (T, 2 × joints × 3), and one-hot labels")
            known = arrays.layout_of(row.shape[1] // 6, layout)
            yield arrays.Entry(f"{part} {i}", int(one_hot.argmax()), partial(_clip, row, known))


def _clip(row: Floats, layout: Layout) -> Clip:
    values = row.reshape(len(row), 2, len(layout), 3).swapaxes(0, 1)
    return arrays.from_metres(layout, arrays.unpadded(values))
