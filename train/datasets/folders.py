"""A user's own set: DIR/<label>/<clips>, or DIR/<label>/<person>/<clips>."""

from pathlib import Path

from recognizer import formats
from recognizer.labels import IDLE, NOT_ACTIONS
from train.datasets import readers, videos
from train.takes import Movement, Role, Take
from train.timing import find_spans

_VALIDATES = 5  # One named person in this many, and at least one of two or more.


def labelled_files(root: Path) -> list[Path]:
    return [
        path
        for path in sorted(root.glob("*/**/*"))
        if (formats.is_skeleton_file(path) or path.suffix.lower() in videos.SUFFIXES)
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
    ]


def _person(root: Path, path: Path) -> str:
    parts = path.relative_to(root).parts
    return parts[1] if len(parts) > 2 else ""


def files_of(root: Path, files: list[Path], role: Role) -> list[Path]:
    """Without named people nothing can be held out by person, so everything trains.

    A person is not held out if that would leave one of the labels without a training clip.
    """
    people = sorted({_person(root, path) for path in files} - {""})
    held = set(people[::-_VALIDATES]) if len(people) > 1 else set()
    training = [path for path in files if _person(root, path) not in held]
    if {_label(root, path) for path in training} != {_label(root, path) for path in files}:
        training = files
    if role == "validate":
        return sorted(set(files) - set(training))
    return training if role == "train" else files


def _label(root: Path, path: Path) -> str:
    name = path.relative_to(root).parts[0]
    return name.lower() if name.lower() in NOT_ACTIONS else name


def read_take(root: Path, path: Path) -> Take:
    clip, label = readers.any_clip(path).clip, _label(root, path)
    # No twin: a mirror could turn one of the user's actions into another.
    movement = Movement(label, label, timing="whole" if label == IDLE else "any")
    return Take("folders", _person(root, path), str(path), clip, find_spans(clip, movement))
