"""`python -m benchmarks.live VIDEO`: the window and `predict` against MediaPipe alone.

The video's frames are repeated into 20 seconds at 30 fps, at 480 and at 720 lines.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import torch
from PyQt6.QtWidgets import QApplication

from app.launch import parser
from app.window import MainWindow
from recognizer.analysis import analyse
from recognizer.capture.people import poses
from recognizer.capture.sources import video_frames
from recognizer.checkpoint import Checkpoint
from recognizer.options import DEFAULT_MODEL
from recognizer.runtime import Runtime

FPS, SECONDS = 30, 20
FRAMES = FPS * SECONDS


def _lengthened(source: Path, size: tuple[int, int], path: Path) -> Path:
    """To and fro, so that the person never jumps, and padded rather than stretched."""
    pictures = [frame.picture for frame in islice(video_frames(source), FRAMES)]
    scale = min(size[0] / pictures[0].shape[1], size[1] / pictures[0].shape[0])
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FPS, size)
    for picture in islice(cycle(pictures + pictures[::-1]), FRAMES):
        fitted = cv2.resize(picture, None, fx=scale, fy=scale)[..., ::-1]
        canvas = np.zeros((size[1], size[0], 3), np.uint8)
        canvas[: fitted.shape[0], : fitted.shape[1]] = fitted
        writer.write(canvas)
    writer.release()
    return path


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _measure(application: QApplication, runtime: Runtime, video: Path) -> str:
    alone = _seconds(lambda: sum(1 for _ in poses(video_frames(video))))
    predict = _seconds(lambda: analyse(runtime, video))
    shown: list[None] = []
    delays: list[float] = []
    window = MainWindow(parser().parse_args([str(video)]))
    window.session.viewed.connect(lambda _: shown.append(None))
    window.session.predicted.connect(
        lambda result: delays.append(time.perf_counter() - result.view.moment.captured)
    )
    window.session.played.connect(window.close)
    window.show()
    application.exec()
    latency = statistics.median(delays) / (alone / FRAMES)
    return (
        f"{len(shown) / FRAMES:.1%} | {len(delays) / SECONDS:.1f} | {latency:.2f}× "
        f"| {predict / alone:.2f}× | {1000 * alone / FRAMES:.1f} ms"
    )


def main(source: Path) -> None:
    application = QApplication([])
    torch.set_num_threads(1)
    runtime = Runtime(Checkpoint.load(DEFAULT_MODEL))
    print("| video | frames shown | predictions a second | latency | `predict` | MediaPipe alone |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for size in ((640, 480), (1280, 720)):
            video = _lengthened(source, size, Path(folder, "long.mp4"))
            print(f"| {size[0]}×{size[1]} | {_measure(application, runtime, video)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
