"""Which parts of the body the picture shows."""

from functools import cache

import torch
from torch import Tensor

from recognizer.skeleton.body import marked
from recognizer.skeleton.layout import Layout

PARTS = {"hands": ("wrist",), "hips": ("hip",), "legs": ("knee", "ankle")}
_LEAST_SHARE = 0.1  # A joint that flickers into view for a frame or two has not been seen.


def parts_in_view(seen: Tensor, layout: Layout) -> Tensor:
    """(N, M, T, V) seen joints to (N, parts): true where either side of the part was in view."""
    shown = (seen[:, 0].float() @ _members(layout, seen.device)).clamp(max=1)
    return shown.mean(1) >= _LEAST_SHARE


@cache
def _members(layout: Layout, device: torch.device) -> Tensor:
    return torch.stack([marked(layout, device, *ends) for ends in PARTS.values()], -1)
