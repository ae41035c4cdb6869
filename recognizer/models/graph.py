"""The fixed graph A."""

import torch
from torch import Tensor

from recognizer.skeleton.layout import Layout

SUBSETS = ("self", "inward", "outward")


def adjacency(layout: Layout) -> Tensor:
    """(subset, source joint, target joint). What a target receives in a subset sums to 1 or 0."""
    outward = torch.zeros(len(layout), len(layout))
    for joint, parent in layout.bones:
        outward[parent, joint] = 1
    subsets = torch.stack([torch.eye(len(layout)), outward.T, outward])
    return subsets / subsets.sum(1, keepdim=True).clamp(min=1)
