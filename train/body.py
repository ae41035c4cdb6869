"""A take's person in the form that training works on: level, in metres, with no holes."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn.functional import pad

from recognizer.skeleton.body import body_scale
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import FACE, OPENPOSE18
from recognizer.skeleton.window import Preprocessing

BODY = OPENPOSE18.without(FACE)
"""The Kinetics graph, less the joints that most training sets lack."""
NECK = BODY.index("neck")
UP = torch.tensor([0.0, -1.0, 0.0])


class Body(NamedTuple):
    times: Tensor  # (T,)
    points: Tensor  # (T, V, 3), scaled to the standard body; z is 0 if flat
    seen: Tensor  # (T, V)
    flat: bool  # from a picture, so it can only be seen from where that was taken


def body_of(clip: Clip) -> Body:
    flat = clip.image is not None
    points, seen = (x[:, 0] for x in Preprocessing(BODY, 2 if flat else 3).joints(clip))
    present = seen.sum(-1) >= 3
    if not present.any():
        raise ValueError("nobody is in it")
    times, points, seen = torch.from_numpy(clip.times)[present], points[present], seen[present]
    points = points / body_scale(points[None], seen[None], BODY)
    for joint in (seen.any(0) & ~seen.all(0)).nonzero()[:, 0]:
        known = seen[:, joint]
        for axis in points[:, joint].unbind(-1):
            axis.copy_(torch.from_numpy(np.interp(times, times[known], axis[known])))
    if flat:
        points = pad(points, (0, 1))
    elif not clip.synthetic:
        # A depth sensor's spikes differ by set, and would tell the network which set it is seeing.
        points = _level(torch.from_numpy(median_filter(points, (3, 1, 1), mode="nearest")))
    return Body(times.double(), points, seen, flat)


def _level(points: Tensor) -> Tensor:
    """Undo the sensor's tilt: in the frames where the person is tallest, they stand upright."""
    stature = points[:, NECK] - points[:, BODY.find("ankle")].mean(1)
    height = stature @ UP
    upright = stature[height >= height.quantile(0.7)].mean(0)
    if upright.norm() < 0.5:
        return points
    turn = Rotation.align_vectors([UP.numpy()], [upright.numpy()])[0]
    return points @ torch.from_numpy(turn.as_matrix()).float().T
