"""`python -m recognizer`."""

import argparse
import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from recognizer.analysis import Analysis, analyse
from recognizer.capture.sources import first_camera
from recognizer.checkpoint import Checkpoint
from recognizer.device import choose_device
from recognizer.errors import InputError, reading
from recognizer.moments import moments, name_of, through_mediapipe
from recognizer.options import SENSOR_ONLY, Source, add_recognition, run_command, source
from recognizer.runtime import Runtime
from recognizer.segments import Segment
from recognizer.streaming import ActionStream


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m recognizer", description="Name people's actions.")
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
    return parser


def _runtime(options: argparse.Namespace, sources: list[Source]) -> Runtime:
    torch.set_num_threads(1)  # The windows are small, and MediaPipe needs the other cores.
    runtime = Runtime(Checkpoint.load(options.model), choose_device(options.device).device)
    if runtime.description.sensor_only and any(map(through_mediapipe, sources)):
        print(SENSOR_ONLY, file=sys.stderr)
    return runtime


def _rounded(segment: Segment) -> dict[str, Any]:
    return {k: round(v, 3) if isinstance(v, float) else v for k, v in asdict(segment).items()}


def _as_json(name: str, result: Analysis) -> str:
    top5 = [{"label": label, "score": round(score, 4)} for label, score in result.top5]
    segments = [_rounded(segment) for segment in result.segments]
    seconds = round(result.duration, 3)
    return json.dumps({"source": name, "duration": seconds, "top5": top5, "segments": segments})


def _as_text(name: str, result: Analysis) -> str:
    top5 = ", ".join(f"{label} {score:.0%}" for label, score in result.top5) or "no person"
    lines = [f"{name} ({result.duration:.1f} s): {top5}"]
    lines += [
        f"  {s.start:6.1f} to {s.end:6.1f} s  {s.label} {s.score:.0%}" for s in result.segments
    ]
    return "\n".join(lines)


def predict(options: argparse.Namespace) -> int:
    """A bad file is reported, and the others still run."""
    runtime, status = _runtime(options, list(map(source, options.sources))), 0
    for name in options.sources:
        try:
            if isinstance(source(name), int):
                raise InputError(f"camera {name}: has no end to predict from; use `watch`")
            result = analyse(runtime, Path(name), options.fps, options.pose_model)
        except InputError as error:
            print(error, file=sys.stderr)
            status = 1
        else:
            print((_as_json if options.json else _as_text)(name, result), flush=True)
    return status


def watch(options: argparse.Namespace) -> None:
    """An action is printed as soon as it is recognised, so its `end` is provisional."""
    chosen = first_camera() if options.source is None else options.source
    if chosen is None:
        raise InputError("No camera found. Name a video or a skeleton file instead.")
    stream, printed = ActionStream(_runtime(options, [chosen])), 0
    with closing(moments(chosen, options.fps, options.pose_model)) as found:
        for moment in found:
            with reading(name_of(chosen)):
                stream.push(moment.pose)
            for segment in stream.segments[printed:]:
                print(json.dumps(_rounded(segment)), flush=True)
            printed = len(stream.segments)


def main(arguments: list[str] | None = None) -> int:
    return run_command(_parser().parse_args(arguments))
