"""`python -m recognizer`."""

import argparse
import json
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import torch
from tqdm import tqdm

from recognizer import formats, reports
from recognizer.analysis import analyse
from recognizer.checkpoint import Checkpoint
from recognizer.device import choose_device
from recognizer.errors import InputError, reading
from recognizer.formats import writers
from recognizer.hints import Hints, assumptions
from recognizer.moments import moments, pieces
from recognizer.options import (
    DEFAULT_MODEL,
    NOBODY,
    SENSOR_ONLY,
    Camera,
    add_reading,
    add_recognition,
    hints_of,
    program,
    run_command,
    source,
)
from recognizer.runtime import Runtime
from recognizer.scene import Scene, identified
from recognizer.skeleton.clip import Clip


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        program("python -m recognizer"), description="Name people's actions."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    files = commands.add_parser("predict", help="the actions in videos or skeleton files")
    files.set_defaults(command=predict)
    files.add_argument("sources", nargs="+", metavar="SOURCE")
    files.add_argument("--json", action="store_true", help="one JSON line a source")
    add_recognition(files)
    live = commands.add_parser("watch", help="one JSON line per action, as it happens")
    live.set_defaults(command=watch)
    live.add_argument("source", nargs="?", type=source, metavar="SOURCE", help="default: a camera")
    add_recognition(live)
    other = commands.add_parser("convert", help="any source to a skeleton file")
    other.set_defaults(command=convert)
    other.add_argument("source", type=source, metavar="IN", help="a camera records until Ctrl+C")
    other.add_argument("out", type=Path, metavar="OUT", help=", ".join(writers.WRITERS))
    other.add_argument("--force", action="store_true", help="replace OUT if it is there")
    add_reading(other)
    portable = commands.add_parser(
        "export", help="a checkpoint as ONNX, with its labels and settings"
    )
    portable.set_defaults(command=export)
    portable.add_argument("model", type=Path, metavar="MODEL")
    portable.add_argument("out", type=Path, metavar="OUT.onnx")
    return parser


def _say(message: object) -> None:
    tqdm.write(str(message), sys.stderr)


class _Batch:
    """A model at work on several inputs. A bad one is reported, and the others still run."""

    def __init__(self, options: argparse.Namespace) -> None:
        torch.set_num_threads(1)  # The windows are small, and MediaPipe needs the other cores.
        checkpoint = Checkpoint.load(options.model or DEFAULT_MODEL)
        self.runtime = Runtime(checkpoint, choose_device(options.device).device)
        self.hints = hints_of(options).for_model(checkpoint.description.preprocessing.layout)
        self.runtime.members.notify = _say
        self.runtime.members.compile_when_busy()
        self.status = 0
        self._said: set[str] = set()

    def close(self) -> None:
        self.runtime.members.close()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            _say(error)
            self.status = 1

    def caution(self, found: Camera | Path | Clip) -> None:
        if not self.runtime.suits(found):
            self.once(SENSOR_ONLY)

    def once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            _say(message)


def predict(options: argparse.Namespace) -> int:
    with closing(_Batch(options)) as batch:
        _predict(batch, options)
    return batch.status


def _predict(batch: _Batch, options: argparse.Namespace) -> None:
    for name in options.sources:
        with batch.attempt():
            if isinstance(path := source(name), Camera):
                raise InputError(f"{path}: has no end to predict from; use `watch`")
            if not formats.is_skeleton_file(path):
                _report(batch, options, {"source": name}, path)
                continue
            found = formats.entries(path, batch.hints)
            for entry in [formats.choose(found, options.clip, path)] if options.clip else found:
                with batch.attempt():
                    about = {"source": name} | ({"clip": entry.name} if len(found) > 1 else {})
                    _report(batch, options, about, entry.read())


def _report(
    batch: _Batch, options: argparse.Namespace, about: dict[str, str], found: Path | Clip
) -> None:
    name = ", ".join(about.values())
    batch.caution(found)
    with reading(name):
        result = analyse(batch.runtime, found, options.pose_model)
    if not result.top5:
        _say(f"{name}: {NOBODY}")
    elif isinstance(found, Clip) and (assumed := assumptions(found, batch.hints)):
        batch.once(f"{about['source']}: {assumed}")
    if isinstance(found, Clip) and found.label:
        about, name = about | {"truth": found.label}, f"{name} [{found.label}]"
    print(
        reports.as_json(about, result) if options.json else reports.as_text(name, result),
        flush=True,
    )


def _opened(options: argparse.Namespace, hints: Hints) -> Camera | Path | Clip:
    if not isinstance(options.source, Path):
        from recognizer.capture.cameras import ask_permission, first_camera

        ask_permission()
        if (camera := options.source or first_camera()) is None:
            raise InputError("No camera found. Name a video or a skeleton file instead.")
        return camera
    if formats.is_skeleton_file(options.source):
        return formats.load(options.source, hints, options.clip)
    return options.source


def _poses(found: Camera | Path | Clip, pose_model: Path | None) -> Generator[Clip, None, None]:
    if not isinstance(found, Camera):
        yield from pieces(found, pose_model)
        return
    with closing(moments(found, threading.Event(), pose_model)) as live:
        yield from (moment.pose for moment in live)


def watch(options: argparse.Namespace) -> None:
    """An action is printed as soon as it is recognised, so its `end` is provisional."""
    with closing(_Batch(options)) as batch:
        _watch(batch, options)


def _watch(batch: _Batch, options: argparse.Namespace) -> None:
    batch.caution(found := _opened(options, batch.hints))
    scene = Scene(batch.runtime)
    found = identified(found, batch.runtime) if isinstance(found, Clip) else found
    with closing(_poses(found, options.pose_model)) as poses:
        for pose in poses:
            with reading(options.source or found):
                scene.push(pose)
            for segment in scene.take_new():
                print(json.dumps(reports.rounded(segment)), flush=True)


def convert(options: argparse.Namespace) -> None:
    out: Path = options.out
    writers.writer_for(out)
    if out.exists() and not options.force:
        raise InputError(f"{out}: already there; --force replaces it")
    found = _opened(options, hints := hints_of(options))
    if isinstance(found, Clip) and (assumed := assumptions(found, hints)):
        _say(f"{options.source}: {assumed}")
    parts: list[Clip] = []
    try:
        with closing(_poses(found, options.pose_model)) as poses:
            parts.extend(tqdm(poses, str(options.source), leave=False, disable=None, delay=1))
    except (KeyboardInterrupt, InputError) as error:  # That is how a camera ends.
        if not (isinstance(found, Camera) and parts):
            raise
        _say(error)
    if not (clip := Clip.join(parts)).confidence.any():
        raise InputError(f"{options.source}: {NOBODY}")
    if notes := writers.save(clip, out):
        _say(f"{out}: written with {', '.join(notes)}")


def export(options: argparse.Namespace) -> None:
    from recognizer import exporting

    if options.out.suffix.lower() != ".onnx":
        raise InputError(f"{options.out}: the name must end in .onnx")
    difference = exporting.export(Checkpoint.load(options.model), options.out)
    _say(f"{options.out}: its scores are within {difference:.0e} of torch's")


def main(arguments: list[str] | None = None) -> int:
    return run_command(_parser().parse_args(arguments))
