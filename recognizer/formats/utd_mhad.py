"""UTD-MHAD's `.mat` skeletons."""

import math
from pathlib import Path

import numpy as np
from scipy.io import loadmat, whosmat

from recognizer.formats import limits
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import KINECT20

FPS = 20  # by the length of the matching videos; the papers say 30
_JOINTS = ("head", "neck", "spine", "pelvis", *KINECT20.joints[KINECT20.index("left_shoulder") :])


def load(path: Path) -> Clip:
    for name, shape, kind in whosmat(path):
        if name == "d_skel":
            limits.at_most(8 * math.prod(shape), limits.CLIP_BYTES, "bytes when unpacked")
            if kind not in ("double", "single"):
                raise ValueError(f"its d_skel is {kind}, not an array of numbers")
    points = np.atleast_3d(loadmat(path, variable_names=["d_skel"])["d_skel"])
    if points.shape[:2] != (len(KINECT20), 3):
        raise ValueError(f"expected 20 joints × 3 × frames, found {points.shape}")
    points = points.transpose(2, 0, 1)[:, [_JOINTS.index(joint) for joint in KINECT20.joints]]
    return Clip.from_kinect(KINECT20, points, FPS)
