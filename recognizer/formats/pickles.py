"""Pickles, read without running anything that they name."""

import codecs
import pickle
import struct
from collections import OrderedDict, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _numeric(dtype: Any) -> np.dtype[Any]:
    """Raw bytes in an array of objects would be taken for pointers, so only plain types pass."""
    if not isinstance(dtype, _Type):
        raise ValueError("an array has no element type")
    plain = np.dtype(dtype.code).newbyteorder(dtype.order)
    if plain.kind not in "biufUS":
        raise ValueError(f"it holds an array of {plain}, not of numbers or text")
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


class _Unpickler(pickle._Unpickler):
    """The one written in Python. The C one sizes a table by any number that the file names."""

    def _load_bytes(self: Any) -> None:
        self.append(self.read(int.from_bytes(self.read(8), "little")))

    dispatch = pickle._Unpickler.dispatch | {pickle.BYTEARRAY8[0]: _load_bytes}

    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("._core", ".core").replace("__builtin__", "builtins"), name
        if key not in _ADMITTED:
            raise ValueError(
                f"it would run {module}.{name}; only arrays and plain containers are read"
            )
        return _ADMITTED[key]


def read_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        try:
            return _Unpickler(file, encoding="latin1").load()
        except (
            pickle.UnpicklingError,
            EOFError,
            IndexError,
            KeyError,
            struct.error,
            MemoryError,
            OverflowError,
        ) as error:
            raise ValueError("not a pickle, or a truncated one") from error


def text(value: object) -> str:
    """A name from a pickle, where a few shared lists could stand for endless text."""
    if not isinstance(value, str | bytes | int):
        raise ValueError(f"a clip's name is a {type(value).__name__}")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def numbers(value: object) -> NDArray[np.float32]:
    if not isinstance(value, np.ndarray):
        raise ValueError(f"expected an array, found a {type(value).__name__}")
    return np.array(value, np.float32)
