"""How a held-out take is shown to the pipeline. None of this is the training augmentation."""

import zlib
from pathlib import Path

import numpy as np
import torch

from recognizer.skeleton.clip import Clip
from train.body import BODY, NECK, body_of
from train.examples import examples_of
from train.geometry import turn
from train.takes import Take

KINDS = ("real MediaPipe", "projected Kinect", "annotated 2D")


def kind_of(take: Take) -> str:
    if take.clip.image is None:
        return "projected Kinect"
    return "real MediaPipe" if take.clip.layout.name == "mediapipe33" else "annotated 2D"


def as_seen(take: Take) -> Clip:
    """A picture or a pair stays as it is. A 3D take gets a camera that its file name decides: up to
    45° to either side, 10° below to 25° above, far enough for the whole body, 5 mm of jitter."""
    if take.clip.image is not None or len(take.clip.confidence) > 1:
        return take.clip
    rng = np.random.default_rng(zlib.crc32(Path(take.name).name.encode()))
    body = body_of(take.clip)
    points = body.points - body.points[:, NECK].mean(0) - torch.tensor([0, 0.4, 0])
    points = turn(points, "y", torch.tensor(rng.uniform(-45, 45)))
    points = turn(points, "x", torch.tensor(rng.uniform(-10, 25)))
    distance = rng.uniform(2.0, 3.5) - float(points[..., 2].min())
    world = points.numpy() + np.array([0, 0, distance]) + rng.normal(0, 0.005, points.shape)
    return Clip(BODY, body.times.numpy(), body.seen.numpy()[None] * 1.0, world=world[None])


def moments(take: Take) -> list[tuple[str, float, float]]:
    """(label, first, last): the times at which a prediction has a right answer."""
    examples = examples_of(take, body_of(take.clip))
    return [(e.movement.label, e.first, e.last) for e in examples if not e.stretch]


def label_at(known: list[tuple[str, float, float]], time: float) -> str | None:
    return next((label for label, first, last in known if first <= time <= last), None)
