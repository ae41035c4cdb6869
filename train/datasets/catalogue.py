"""Which kind of set a data folder holds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from recognizer.errors import InputError
from recognizer.skeleton.layout import Layout
from train.datasets import folders, public
from train.datasets.archives import files_under
from train.datasets.benchmarks import KINDS, matching
from train.datasets.everyday import Everyday, Generated
from train.datasets.store import fingerprint
from train.datasets.trimmed import Trimmed

NAMES = ("everyday", "folders", *KINDS)
Dataset = Generated | Trimmed


def open_dataset(
    root: Path, name: str | None = None, split: str | None = None, layout: Layout | None = None
) -> Dataset:
    """Without a name, the files decide."""
    files = files_under(root := root.resolve())
    name = name or _guess(root, files)
    if name == "everyday":
        if (everyday := Everyday(files)).entries:
            return everyday
    elif name == "folders":
        if files := folders.labelled_files(root):
            found = partial(folders.items, root, files, layout)
            return Trimmed(name, fingerprint(files, name, root, layout), found, split, False)
    elif matching(files, (kind := KINDS[name]).pattern):
        files = matching(files, kind.pattern, kind.also)
        found = partial(kind.items, files, layout)
        return Trimmed(name, fingerprint(files, name, layout), found, split, kind.mirrors)
    wanted = "known data set, and no <label>/<clips>" if name == "folders" else f"files of {name}"
    raise InputError(f"{root}: no {wanted}")


def _guess(root: Path, files: Sequence[Path]) -> str:
    found = {name: some for name, kind in KINDS.items() if (some := matching(files, kind.pattern))}
    sources = {entry.source for path in files if (entry := public.recognise(path))}
    if "utd_mhad" in found:  # Its videos come with it.
        found.pop("utd_mhad_video", None)
        sources.discard("utd_mhad_video")
    if len(sources) > 1 or sources - set(found):
        return "everyday"
    for stray in ("pyskl", "ctr-gcn"):  # Any folder can have a .pkl or a .npz lying in it.
        if stray in found and (len(found) > 1 or _has_labels(root)):
            del found[stray]
    if len(found) > 1:
        raise InputError(f"{root}: holds {' and '.join(found)}; choose one with --dataset")
    for name, some in found.items():
        # A set's files, sorted into folders by somebody, are that person's own set.
        if not (name.startswith(("utd", "nw")) and len({path.parent for path in some}) > 1):
            return name
    return "folders"


def _has_labels(root: Path) -> bool:
    return len({p.relative_to(root).parts[0] for p in folders.labelled_files(root)}) > 1
