"""Pickles, read without running anything that they name."""

import codecs
import pickle
from collections import OrderedDict, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _numeric(dtype: Any) -> np.dtype[Any]:
    """Raw bytes in an array of objects would be taken for pointers, so only plain types pass."""
    if not isinstance(dtype, _Type):
        raise pickle.UnpicklingError("an array has no element type")
    plain = np.dtype(dtype.code).newbyteorder(dtype.order)
    if plain.kind not in "biufUS":
        raise pickle.UnpicklingError(f"it holds an array of {plain}, not of numbers or text")
    return plain


class _Type:
    """Stands in for numpy's dtype, whose own state can be forged."""

    def __init__(self, code: str, *_: Any) -> None:
        self.code = code
        self.order: Any = "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = state[1]


class _Array(np.ndarray[Any, Any]):
    def __setstate__(self, state: Any) -> None:
        _, shape, dtype, fortran, data = state
        super().__setstate__((1, shape, _numeric(dtype), fortran, data))


def _from_buffer(data: bytes, dtype: Any, shape: Any, order: Any, *_: Any) -> NDArray[Any]:
    return np.frombuffer(data, _numeric(dtype)).reshape(shape, order=order).view(_Array)


def _scalar(dtype: Any, data: bytes | str) -> Any:
    raw = data.encode("latin1") if isinstance(data, str) else data
    return np.frombuffer(raw, _numeric(dtype)).item()


_ADMITTED: dict[tuple[str, str], Any] = {
    ("numpy", "dtype"): _Type,
    ("numpy", "ndarray"): None,  # It is only ever named, as an argument of the next.
    ("numpy.core.multiarray", "_reconstruct"): lambda *_: _Array(0),
    ("numpy.core.multiarray", "scalar"): lambda *parts: _scalar(*parts),
    ("numpy.core.numeric", "_frombuffer"): lambda *parts: _from_buffer(*parts),
    ("_codecs", "encode"): lambda text, _: codecs.encode(text, "latin1"),
    ("collections", "OrderedDict"): OrderedDict,
    ("collections", "defaultdict"): defaultdict,
    **{("builtins", kind.__name__): kind for kind in (list, dict, tuple, set)},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("._core", ".core").replace("__builtin__", "builtins"), name
        if key not in _ADMITTED:
            raise pickle.UnpicklingError(
                f"it would run {module}.{name}; only arrays and plain containers are read"
            )
        return _ADMITTED[key]


def read_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        return _Unpickler(file, encoding="latin1").load()
