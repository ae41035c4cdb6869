"""The public sets: how to tell their files, and how those become takes."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from train.datasets import readers
from train.datasets.classes import CLASSES
from train.datasets.splits import role_of
from train.movements import MOVEMENTS
from train.takes import Movement, Role, Span, Take
from train.timing import find_spans


class PublicSet(NamedTuple):
    pattern: str  # the end of a file's path, with what it says of `action` and `person`
    read: Callable[[Path], readers.Read]


_ACTION_PERSON = r"/a0?(?P<action>\d+)_s0?(?P<person>\d+)_"
SETS = {
    "utd_mhad": PublicSet(_ACTION_PERSON + r"t\d_skeleton\.mat", readers.any_clip),
    "utd_mhad_video": PublicSet(_ACTION_PERSON + r"t\d_color\.(mp4|avi)", readers.any_clip),
    "kard": PublicSet(_ACTION_PERSON + r"e\d+_realworld\.txt", readers.kard),
    "msr_action3d": PublicSet(_ACTION_PERSON + r"e\d+_skeleton3D\.txt", readers.msr_action3d),
    "nw_ucla": PublicSet(_ACTION_PERSON + r"e\d+_v\d\d\.json", readers.any_clip),
    "kinder_gator": PublicSet(
        r"/POSE-p(?P<person>\d+)_\d+-(?P<action>[^/]+)-\d+\.csv", readers.kinder_gator
    ),
    "utkinect": PublicSet(r"/joints_s0?(?P<person>\d+)_e\d+\.txt", readers.utkinect),
    "precog": PublicSet(r"/Seq\d_(?P<person>\d+)\.csv", readers.precog),
    "penn_action": PublicSet(r"/labels/\d{4}\.mat", readers.penn_action),
    "desk": PublicSet(
        r"/(?P<action>(?P<person>ilker|shreehar|dim3ns10n)/\w+)/\d+\.npy", readers.desk
    ),
    "desk_streams": PublicSet(
        r"/(?P<person>giangliken)/(neutral\.csv|neutral\.txt|punch_0\.csv)", readers.desk_stream
    ),
    "upfall": PublicSet(
        r"/Activity(?P<action>\d+)/Subject(?P<person>\d+)/Trial\dCam\d\.mp4", readers.any_clip
    ),
    "gmdcsa24": PublicSet(
        r"/Subject (?P<person>\d+)/(?P<action>Fall|ADL)/\d+\.mp4", readers.any_clip
    ),
    "intel_signs": PublicSet(r"/asl_gestures/(?P<action>\w+)\.mkv", readers.any_clip),
    "squat_videos": PublicSet(r"/other/(barbell_squat|squats_5fps)\.mp4", readers.any_clip),
}

Classes = Mapping[str, Movement | None]

EVERYDAY: dict[str, Classes] = {
    source: {key: MOVEMENTS.get(name) for key, name in table.items()}
    for source, table in CLASSES.items()
}


class Entry(NamedTuple):
    """A file of a public set, not yet read."""

    source: str
    path: Path
    action: str
    person: str


def recognise(path: Path) -> Entry | None:
    for source, row in SETS.items():
        if match := re.search(row.pattern + "$", path.as_posix()):
            said = match.groupdict()
            return Entry(source, path, said.get("action", ""), said.get("person", ""))
    return None


def _movement(classes: Classes, action: str) -> Movement | None:
    """By the longest key that the action starts with; a class number must match whole."""
    keys = [k for k in classes if k == action or (action.startswith(k) and not action.isdigit())]
    return classes[max(keys, key=len)] if keys else None


def read_take(entry: Entry, role: Role) -> Take | None:
    """None if the file is somebody else's, or of a class that is left out."""
    classes = EVERYDAY[entry.source]
    if entry.person and role_of(entry.source, entry.person) != role:
        return None
    if entry.action and _movement(classes, entry.action) is None:
        return None
    read = SETS[entry.source].read(entry.path)
    person = read.person or entry.person
    if role_of(entry.source, person) != role:
        return None
    if not read.clip.confidence.any():
        raise ValueError("nobody is in it")
    if read.spans is not None:
        listed = sorted(read.spans, key=lambda span: span[1])
        spans = tuple(Span(_movement(classes, name), start, end) for name, start, end in listed)
    elif movement := _movement(classes, read.action or entry.action):
        spans = find_spans(read.clip, movement)
    else:
        return None
    return Take(entry.source, person, str(entry.path), read.clip, spans) if spans else None
