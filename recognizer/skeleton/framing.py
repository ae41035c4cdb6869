"""Which parts of the body the picture shows."""

import torch
from torch import Tensor

from recognizer.skeleton.layout import Layout

PARTS = {"hands": ("wrist",), "hips": ("hip",), "legs": ("knee", "ankle")}
_LEAST_SHARE = 0.1  # A joint that flickers into view for a frame or two has not been seen.


def parts_in_view(seen: Tensor, layout: Layout) -> Tensor:
    """(N, M, T, V) seen joints to (N, parts): true where either side of the part was in view."""
    shares = [
        seen[:, 0][..., layout.find(*ends)].any(-1).float().mean(-1) for ends in PARTS.values()
    ]
    return torch.stack(shares, -1) >= _LEAST_SHARE
