"""What the three command lines share. Nothing heavy is imported here."""

import argparse
import math
import os
import re
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from recognizer.errors import InputError
from recognizer.hints import Hints, Size


class Camera(NamedTuple):
    index: int  # type: ignore[assignment]
    name: str = ""

    def __str__(self) -> str:
        return self.name or f"camera {self.index}"


Source = Camera | Path
"""A camera, a video or a skeleton file."""

DEFAULT_MODEL = Path(str(files("assets") / "default.safetensors"))
DEMO = Path(str(files("assets") / "demo.eegcn"))
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
NOBODY = "nobody was seen in it"
SENSOR_ONLY = (
    "This model learned from one sensor's own joints, so its answers for a camera or a video are"
    " unreliable. Train it with --recipe camera for those."
)


def program(in_checkout: str) -> str:
    """The command that the user typed."""
    return name if (name := Path(sys.argv[0]).stem).startswith("eegcn") else in_checkout


def source(text: str) -> Source:
    return Camera(int(text)) if text.isdecimal() and len(text) < 6 else Path(text)


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise ValueError(text)
        return value

    return positive_number


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")


def picture_size(text: str) -> Size:
    if not (
        found := re.fullmatch(r"\s*([1-9]\d{0,4})\s*[x×*:, ]\s*([1-9]\d{0,4})\s*", text.lower())
    ):
        raise ValueError(text)
    return int(found[1]), int(found[2])


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--clip", metavar="NAME", help="in a file of many: one's name, or its place from 1")
    add("--fps", type=positive(float), metavar="N", help="for skeleton files that store no rate")
    add("--size", type=picture_size, metavar="WxH", help="for those that store no picture size")
    add("--layout", metavar="NAME|FILE", help="for those that don't say which their joints are")
    add("--pose-model", type=Path, metavar="FILE", help="a MediaPipe .task file of your own")


def add_recognition(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a checkpoint")
    add_device(parser)
    add_reading(parser)


def hints_of(options: argparse.Namespace) -> Hints:
    if not options.layout:
        return Hints(options.fps, options.size)
    from recognizer.formats.layout_file import load_layout

    return Hints(options.fps, options.size, load_layout(options.layout))


def run_command(options: argparse.Namespace) -> int:
    """Run `options.command` and give its exit status. Bad input is one line on stderr."""
    try:
        return options.command(options) or 0
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has what it wanted, as with `| head -1`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
