"""What a data folder holds, and its takes for each role."""

import tarfile
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tqdm import tqdm

from recognizer.errors import InputError, reading
from train.datasets import folders, public
from train.datasets.videos import cache_folder, digest
from train.report import say
from train.takes import Role, Take

_PUBLIC = {"everyday": public.EVERYDAY, "utd_mhad": public.UTD_MHAD}
_LARGEST_UNPACKED = 4 * 2**30


class Dataset:
    """`everyday` is every public set under the default model's labels, `utd_mhad` is that set
    under its own, and `folders` is a user's. Without a name, the files decide."""

    def __init__(self, root: Path, name: str | None = None) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: not a folder")
        self._root = root = root.resolve()
        with reading(root):
            files = sorted(root.rglob("*"))
            for archive in [path for path in files if path.name.endswith(".tar.xz")]:
                files += sorted(_unpacked(archive).rglob("*"))
        self.entries = [entry for path in files if (entry := public.recognise(path))]
        self.name = name or self._guess()
        if self.name in _PUBLIC:
            self.entries = [e for e in self.entries if e.source in _PUBLIC[self.name]]
        if not (self.entries if self.name in _PUBLIC else folders.labelled_files(root)):
            raise InputError(f"{root}: no known data set, and no <label>/<videos or recordings>")

    def _guess(self) -> str:
        sources = {entry.source for entry in self.entries}
        if sources - set(public.UTD_MHAD):
            return "everyday"
        # UTD-MHAD's files, sorted into folders by somebody, are that person's own set.
        places = {(entry.source, entry.path.parent) for entry in self.entries}
        return "utd_mhad" if sources and len(places) == len(sources) else "folders"

    def takes(self, role: Role) -> list[Take]:
        """A file that cannot be read is named and skipped."""
        jobs: dict[Path, Callable[[], Take | None]]
        if self.name in _PUBLIC:
            classes = _PUBLIC[self.name]
            jobs = {
                e.path: partial(public.read_take, e, classes[e.source], role) for e in self.entries
            }
        else:
            files = folders.files_of(self._root, folders.labelled_files(self._root), role)
            jobs = {path: partial(folders.read_take, self._root, path) for path in files}
        takes = []
        for path, job in tqdm(jobs.items(), f"reading ({role})", unit="file", disable=None):
            try:
                with reading(path):
                    takes.append(job())
            except InputError as error:
                say(f"Skipped {error}")
        return [take for take in takes if take]


def _unpacked(archive: Path) -> Path:
    folder = cache_folder() / "unpacked" / digest(archive)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            reading(archive),
            tarfile.open(archive) as tar,
            tempfile.TemporaryDirectory(dir=folder.parent) as draft,
        ):
            inside, total = Path(draft, "all").resolve(), 0
            inside.mkdir()
            for member in (member for member in tar if member.isfile()):
                if (total := total + member.size) > _LARGEST_UNPACKED:
                    raise ValueError("archives are limited to 4 GB unpacked; unpack it yourself")
                if not (inside / member.name).resolve().is_relative_to(inside):
                    raise ValueError(f"{member.name} would land outside its folder")
                tar.extract(member, inside, set_attrs=False)
            inside.rename(folder)
    return folder
