"""The same movement on other joints, at another rate, or in another space."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from recognizer.skeleton.body import body_scale
from recognizer.skeleton.clip import SILENCE, Clip, Floats
from recognizer.skeleton.layout import Layout
from recognizer.skeleton.layouts import MEDIAPIPE33
from recognizer.skeleton.retarget import retarget
from recognizer.skeleton.window import resample

_NEAREST = 0.15  # metres from the camera
_SAMPLES = 200  # frames from which a person's distance is judged


def _tensor(values: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.float32))


def on_layout(clip: Clip, layout: Layout) -> Clip:
    if clip.layout == layout:
        return clip
    arrays: dict[str, Any] = {}
    seen = _tensor(clip.picture_points()[1])
    for name in clip.arrays().keys() - {"confidence"}:
        points, sure = retarget(_tensor(getattr(clip, name)), seen, clip.layout, layout)
        arrays |= {name: points.numpy(), "confidence": sure.numpy()}
    return replace(clip, layout=layout, **arrays)


def resampled(clip: Clip, fps: float) -> Clip:
    """From its first frame on. A long silence becomes frames without anybody."""
    at = clip.times[0] + np.arange(round(np.ptp(clip.times) * fps) + 1) / fps
    after = np.searchsorted(clip.times, at - 1e-6).clip(max=len(clip) - 1)
    silent = (np.diff(clip.times, prepend=clip.times[0])[after] >= SILENCE) & (
        clip.times[after] - at > 1 / fps
    )
    arrays: dict[str, Any] = {}
    seen = _tensor(clip.confidence).transpose(0, 1) > 0
    for name, values in clip.arrays().items():
        stack = _tensor(values).reshape(*clip.confidence.shape, -1).transpose(0, 1)
        mixed, known = resample(torch.from_numpy(clip.times), stack, seen, torch.from_numpy(at))
        kept = (mixed * known[..., None]).transpose(0, 1).numpy() * ~silent[:, None, None]
        arrays[name] = kept.reshape(len(values), len(at), *values.shape[2:])
    return replace(clip, times=at - at[0], **arrays)


def in_picture(clip: Clip) -> Clip:
    """With `image`: a depth sensor's view, widened if need be until everybody is inside it."""
    if clip.image is not None:
        return clip
    assert clip.world is not None
    offsets = clip.picture_points()[0] / (clip.aspect, 1) - 0.5
    farthest = np.abs(offsets[clip.confidence > 0]).max(initial=0.49)
    hips = clip.world[:, :, clip.layout.find("hip") or slice(None)].mean(2, keepdims=True)
    image = (offsets * 0.49 / farthest + 0.5).astype(np.float32)
    return replace(clip, image=image, world=clip.world - hips)


def distances(clip: Clip) -> Floats:
    """(M,) metres from the camera, by how large each person is in the picture."""
    found = []
    for row in range(len(clip.confidence)):
        frames = np.flatnonzero(clip.confidence[row].any(-1))
        points, sure = clip[frames[:: len(frames) // _SAMPLES + 1]].picture_points()
        seen = _tensor(sure[row : row + 1]) >= 0.5
        scale = body_scale(_tensor(points[row : row + 1]), seen, clip.layout) if len(frames) else 1
        found.append(1 / float(scale))
    return np.array(found, np.float32)


def in_space(clip: Clip, away: Floats | None = None) -> Clip:
    """With only `world`, in metres from a sensor that sees what the picture shows.

    Depth within a body is MediaPipe's guess, or flat if there is none. `away` is `distances`.
    """
    if clip.image is None:
        return clip
    away = distances(clip) if away is None else away
    points, sure = clip.picture_points()
    depth = np.zeros_like(points[..., :1]) if clip.world is None else clip.world[..., 2:]
    depth = np.maximum(depth + away[:, None, None, None], _NEAREST)
    rays = points - np.array([clip.aspect / 2, 0.5], np.float32)
    return replace(
        clip, confidence=sure, image=None, world=np.concatenate([rays * depth, depth], -1)
    )


def as_landmarks(clip: Clip) -> Clip:
    """As a recording holds it."""
    return on_layout(in_picture(clip), MEDIAPIPE33)
