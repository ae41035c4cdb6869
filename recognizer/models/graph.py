"""The fixed graphs. Each is (subset, source joint, target joint)."""

import torch
from torch import Tensor

from recognizer.skeleton.layout import Layout

SUBSETS = ("self", "inward", "outward")


def _outward(layout: Layout) -> Tensor:
    outward = torch.zeros(len(layout), len(layout))
    for joint, parent in layout.bones:
        outward[parent, joint] = 1
    return outward


def adjacency(layout: Layout) -> Tensor:
    """AGCN's A. What a target receives in a subset sums to 1 or 0."""
    outward = _outward(layout)
    subsets = torch.stack([torch.eye(len(layout)), outward.T, outward])
    return subsets / subsets.sum(1, keepdim=True).clamp(min=1)


def neighbourhoods(layout: Layout, hops: int) -> Tensor:
    """ST-GCN's and AS-GCN's: the joint itself, then inward and outward links for each hop.

    What a target receives over all subsets sums to 1.
    """
    outward, reached = _outward(layout), torch.eye(len(layout))
    depth = torch.tensor([len(layout.ancestry(joint)) for joint in range(len(layout))])
    inward, subsets = depth[:, None] > depth, [reached]
    for _ in range(hops):
        ring = ((outward + outward.T) @ reached).clamp(max=1) * (1 - reached)
        reached = reached + ring
        subsets += [ring * inward, ring * ~inward]
    return torch.stack(subsets) / reached.sum(0)
