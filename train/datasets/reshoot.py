"""More real MediaPipe output from the same training videos: mirrored, and in close-up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from train.datasets import edits
from train.datasets.videos import video_clip
from train.movements import MOVEMENTS
from train.takes import Take


def reshot_takes(takes: Sequence[Take]) -> Iterator[Take]:
    videos = [take for take in takes if take.source == "utd_mhad_video"]
    for take in tqdm(videos, "close-ups", unit="video", leave=False, disable=None):
        yield replace(take, clip=video_clip(Path(take.name), edits.head_and_chest))
        spans = tuple(
            replace(span, movement=MOVEMENTS[span.movement.twin])
            for span in take.spans
            if span.movement and span.movement.twin
        )
        yield replace(take, clip=video_clip(Path(take.name), edits.mirrored), spans=spans)
