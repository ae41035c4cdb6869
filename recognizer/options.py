"""What the three command lines share. Nothing heavy is imported here."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from recognizer.errors import InputError

Source = int | Path
"""A camera's index, a video or a skeleton file."""

DEFAULT_MODEL = Path(str(files("assets") / "default.safetensors"))
DEMO = Path(str(files("assets") / "demo.eegcn"))
SENSOR_ONLY = (
    "This model learned from one sensor's own joints, so its answers for a camera or a video are"
    " unreliable. Train it with --recipe camera for those."
)


def source(text: str) -> Source:
    return int(text) if text.isdecimal() and len(text) < 6 else Path(text)


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise ValueError(text)
        return value

    return positive_number


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")


def add_recognition(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, default=DEFAULT_MODEL, metavar="FILE")
    add_device(parser)
    parser.add_argument(
        "--fps", type=positive(float), metavar="N", help="for skeleton files that store no rate"
    )
    parser.add_argument(
        "--pose-model", type=Path, metavar="FILE", help="a MediaPipe .task file of your own"
    )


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
