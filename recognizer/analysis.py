"""A whole file's actions."""

from pathlib import Path

from tqdm import tqdm

from recognizer import formats
from recognizer.errors import reading
from recognizer.moments import pieces
from recognizer.runtime import Runtime
from recognizer.scene import Scene, identified
from recognizer.segments import Analysis
from recognizer.skeleton.clip import Clip, duration


def analyse(runtime: Runtime, source: Path | Clip, pose_model: Path | None = None) -> Analysis:
    """Recognise every frame of a video, a skeleton file or a clip."""
    name = source if isinstance(source, Path) else None
    if isinstance(source, Path) and formats.is_skeleton_file(source):
        source = formats.load(source)
    source = identified(source, runtime) if isinstance(source, Clip) else source
    scene = Scene(runtime)
    times: list[float] = []
    with (
        reading(name),
        tqdm(
            desc=name.name if name else None, unit=" frames", leave=False, disable=None, delay=1
        ) as bar,
    ):
        for piece in pieces(source, pose_model):
            scene.push(piece)
            times.extend(piece.times)
            bar.update(len(piece))
    return Analysis(duration(times), scene.top(), scene.segments)
