"""Where in a take its action is. Most sets name a take's class but not when it happens."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from recognizer.skeleton.clip import Clip, Floats
from train.body import BODY, NECK, Body, body_of
from train.takes import Movement, Span, Timing

STEP = 0.05  # seconds between the samples that signals are computed on
_PAUSE = 1.0  # seconds; a shorter rest does not end an action
_SLIGHT = 0.1  # metres; a take with less movement than this is a held pose throughout
_STILL = 0.12  # metres in half a second


def track(body: Body, extra: float = 0.0) -> tuple[Floats, Floats]:
    """Even times, and (T, V, 3) points without spikes. Joints never seen move with the neck."""
    times = np.arange(float(body.times[0]), float(body.times[-1]) + extra + STEP / 2, STEP)
    nearest = np.searchsorted(body.times.numpy(), times - 1e-6).clip(max=len(body.times) - 1)
    points = body.points.numpy()[nearest]
    points = np.where(body.seen.any(0).numpy()[:, None], points, points[:, [NECK]])
    return times, median_filter(points, (5, 1, 1), mode="nearest")


def runs(times: Floats, mask: NDArray[np.bool_], pause: float) -> list[tuple[float, float]]:
    """The stretches where `mask` holds, joined across pauses."""
    on = times[mask]
    parts = np.split(on, np.flatnonzero(np.diff(on) > pause + 1.5 * STEP) + 1)
    return [(float(part[0]), float(part[-1])) for part in parts if len(part)]


def still(points: Floats) -> NDArray[np.bool_]:
    """(T,) whether the neck, wrists and knees have stayed put for the last half second."""
    joints = points[:, BODY.find("neck", "wrist", "knee")]
    past = np.maximum(np.arange(len(points))[:, None] - np.arange(1, round(0.5 / STEP) + 1), 0)
    moved = np.linalg.norm(joints[past] - joints[:, None], axis=-1).max((1, 2))
    return np.asarray(moved < _STILL)


def _signal(points: Floats, timing: Timing) -> Floats:
    """(T,) metres: high while the action goes on."""
    neck, limbs = points[:, NECK, 1], points - points[:, [NECK]]
    if timing == "arms":
        wrists = limbs[:, BODY.find("wrist"), 1]
        signal = (np.percentile(wrists, 97, axis=0) - wrists).max(1)
    elif timing == "legs":
        legs = limbs[:, BODY.find("knee", "ankle")]
        signal = np.linalg.norm(legs - np.median(legs, axis=0), axis=-1).max(1)
    elif timing == "dip":
        signal = 1.3 * (neck - np.percentile(neck, 15))
    elif timing == "bounce":
        signal = 2 * np.abs(neck - np.median(neck))
    elif timing == "gait":
        legs = points[:, BODY.find("knee", "ankle")]
        speed = np.linalg.norm(np.diff(legs, axis=0, prepend=legs[:1]), axis=-1).mean(1) / STEP
        signal = uniform_filter1d(speed, 9)
        signal = np.minimum(signal, np.percentile(signal, 65))
    else:
        moved = points[:, BODY.find("neck", "wrist", "knee", "ankle")]
        # The take's ends are rests, unless one of them has a hand higher than the other has.
        hands = limbs[[0, -1]][:, BODY.find("wrist"), 1].min(1)
        rests = moved[[0, -1]][hands > hands.max() - 2 * _SLIGHT]
        signal = np.linalg.norm(moved[:, None] - rests, axis=-1).max(2).min(1)
    return np.asarray(signal)


def find_spans(clip: Clip, movement: Movement) -> tuple[Span, ...]:
    """The stretches of a take in which its one movement is done."""
    times, points = track(body_of(clip))
    found: list[tuple[float, float]] = []
    if movement.timing == "level":
        neck = points[:, NECK, 1]
        progress = (neck - neck[0]) * np.sign(neck[-1] - neck[0])
        done = int((progress >= 0.88 * progress[-1]).argmax())
        begun = np.flatnonzero(progress[:done] <= 0.12 * progress[-1])
        found = [(times[i] - 0.1, times[done] + 0.2) for i in begun[-1:]]
    elif movement.timing != "whole":
        signal = _signal(points, movement.timing)
        if (peak := signal.max()) >= _SLIGHT:
            found = runs(times, signal >= 0.4 * peak, _PAUSE)
            found = [
                (a, b) for a, b in found if signal[(times >= a) & (times <= b)].max() > 0.65 * peak
            ]
    return tuple(Span(movement, float(a), float(b)) for a, b in found or [(times[0], times[-1])])
