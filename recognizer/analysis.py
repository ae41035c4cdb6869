"""A whole file's actions."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from recognizer.errors import reading
from recognizer.moments import moments
from recognizer.runtime import Runtime
from recognizer.segments import Segment
from recognizer.skeleton.clip import Clip, duration
from recognizer.streaming import ActionStream

_CHUNK = 128  # moments gathered for the network, which is faster on batches


@dataclass(frozen=True)
class Analysis:
    duration: float
    top5: list[tuple[str, float]]
    segments: list[Segment]


def analyse(
    runtime: Runtime, path: Path, fps: float | None = None, pose_model: Path | None = None
) -> Analysis:
    """Recognise every frame of a video or a skeleton file."""
    stream = ActionStream(runtime)
    times: list[float] = []
    found = moments(path, fps, pose_model)
    with (
        reading(path),
        tqdm(found, path.name, leave=False, disable=None, delay=1) as bar,
    ):
        poses = (moment.pose for moment in bar)
        while chunk := list(islice(poses, _CHUNK)):
            stream.push(clip := Clip.join(chunk))
            times.extend(clip.times)
    return Analysis(duration(times), stream.top(), stream.segments)
