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
    people: Tensor  # (T, M, V, 3), with the first scaled to the standard body; z is 0 if flat
    people_seen: Tensor  # (T, M, V)
    flat: bool  # from a picture, so it can only be seen from where that was taken

    @property
    def points(self) -> Tensor:
        return self.people[:, 0]

    @property
    def seen(self) -> Tensor:
        return self.people_seen[:, 0]


def body_of(clip: Clip, people: int = 1) -> Body:
    flat = clip.image is not None
    times, points, seen = Preprocessing(BODY, 2 if flat else 3, people=people).track(clip)
    if len(times) == 0:
        raise ValueError("nobody is in it")
    points = points / body_scale(points[None, :, 0], seen[None, :, 0], BODY)
    for person, joint in (seen.any(0) & ~seen.all(0)).nonzero():
        known = seen[:, person, joint]
        for axis in points[:, person, joint].unbind(-1):
            axis.copy_(torch.from_numpy(np.interp(times, times[known], axis[known])))
    # An absent partner stays unseen, but stands where they pull no average aside.
    points = points.where(seen.any((0, 2))[:, None, None], points[:, :1])
    if flat:
        points = pad(points, (0, 1))
    elif not clip.synthetic:
        # A depth sensor's spikes differ by set, and would tell the network which set it is seeing.
        points = _level(torch.from_numpy(median_filter(points, (3, 1, 1, 1), mode="nearest")))
    return Body(times, points, seen, flat)


def _level(points: Tensor) -> Tensor:
    """Undo the sensor's tilt: in the frames where the person is tallest, they stand upright."""
    stature = points[:, 0, NECK] - points[:, 0, BODY.find("ankle")].mean(1)
    height = stature @ UP
    upright = stature[height >= height.quantile(0.7)].mean(0)
    if upright.norm() < 0.5:
        return points
    turn = Rotation.align_vectors([UP.numpy()], [upright.numpy()])[0]
    return points @ torch.from_numpy(turn.as_matrix()).float().T
