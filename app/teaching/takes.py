"""Making takes from poses and from files. All of it runs off the GUI thread."""

from contextlib import closing
from itertools import takewhile
from pathlib import Path

from app.jobs import Job
from recognizer import formats
from recognizer.errors import reading
from recognizer.labels import IDLE
from recognizer.moments import pieces
from recognizer.skeleton.clip import Clip, main_people
from recognizer.skeleton.conversion import as_landmarks
from recognizer.trimming import trimmed


def clip_in(path: Path, job: Job, pose_model: Path | None) -> Clip:
    if formats.is_skeleton_file(path):
        return formats.load(path)
    with reading(path), closing(pieces(path, pose_model)) as found:
        parts = list(takewhile(lambda _: not job.stop.is_set(), found))
    job.check()
    return Clip.join(parts)


def take_of(poses: list[Clip], name: str, action: str, person: int | None = None) -> Clip:
    """The chosen person if they are no bystander, or else the main one, cut to their movement."""
    with reading(name):
        if not poses:
            raise ValueError("the camera sent no pictures")
        clip = Clip.join(poses)
        rows = main_people(clip.prominence())
        cut = trimmed(whole := as_landmarks(clip.people([person if person in rows else rows[0]])))
    return whole if action.strip().casefold() == IDLE else cut
