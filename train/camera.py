"""Virtual cameras, and the faults with which MediaPipe reports what they see."""

import torch
from torch import Tensor

from recognizer.skeleton.retarget import retarget
from train.body import BODY
from train.geometry import Dice, among, joint, turn

# A framing: how far below the neck the picture ends, then the camera's distance, in metres.
FRAMINGS = {
    "desk": ((0.08, 0.5), (0.65, 1.3)),
    "waist": ((0.5, 0.95), (1.0, 2.2)),
    "knees": ((0.95, 1.4), (1.6, 3.0)),
    "whole": ((9.0, 9.0), (2.2, 6.0)),
}


def _between(ranges: Tensor) -> Tensor:
    return ranges[:, 0].lerp(ranges[:, 1], Dice(ranges).uniform(0, 1))[:, None, None]


def photograph(
    points: Tensor, seen: Tensor, solid: Tensor, framing: Tensor, anywhere: Tensor
) -> tuple[Tensor, Tensor]:
    """(N, T, V, 3) bodies that face the camera, to (N, T, V, 2) pictures and what is in them.

    `framing` indexes FRAMINGS. Where `anywhere` is set, the camera can be on any side.
    """
    dice, solid = Dice(points), solid[:, None, None]
    ranges = points.new_tensor(list(FRAMINGS.values()))[framing]
    bottom, distance = _between(ranges[:, 0]), _between(ranges[:, 1])
    yaw = dice.uniform(-180, 180, 1, 1).where(anywhere[:, None, None], dice.normal(20, 1, 1))
    pitch = dice.uniform(-20, 40, 1, 1).where(dice.chance(0.4, 1, 1), dice.normal(8, 1, 1))
    points = points - joint(points, "neck").mean(1, keepdim=True)
    points = turn(turn(points, "y", yaw * solid), "x", pitch * solid)
    points = turn(points, "z", dice.normal(3, 1, 1))
    # The lens looks at a point near the middle of the picture, not at the neck.
    aim = torch.stack([dice.normal(0.12, 1, 1) * distance, bottom.clamp(max=1.3) / 2 - 0.2], -1)
    depth = 1 + points[..., 2] * solid / distance
    picture = (points[..., :2] - aim) / depth.clamp(min=0.25)[..., None] + aim
    picture = picture * torch.stack([dice.normal(0.05, 1, 1).exp(), torch.ones_like(yaw)], -1)
    x, y = picture.unbind(-1)
    reach = 0.3 + 0.5 * bottom
    inside = (y < bottom) & (y > -reach - dice.uniform(-0.05, 0.4, 1, 1)) & (depth > 0.25)
    inside &= (x > -reach - dice.uniform(0, 0.45, 1, 1)) & (x < reach + dice.uniform(0, 0.45, 1, 1))
    return picture, seen & inside & ~(_behind_body(points) & solid)


def _behind_body(points: Tensor) -> Tensor:
    """Side-on, MediaPipe often gives up on the far arm and leg; from behind, on both hands."""
    dice = Dice(points)
    sides = points.new_tensor([("left" in j) - ("right" in j) for j in BODY.joints])
    across = joint(points, "left_shoulder") - joint(points, "right_shoulder")
    far = sides * across[..., 2] / across.norm(dim=-1).clamp(min=1e-3)
    hidden = (far > dice.uniform(0.7, 1.15, 1, 1)) & among(points, "elbow", "wrist")[:, 0].bool()
    hidden |= (far > dice.uniform(0.85, 1.3, 1, 1)) & among(points, "knee")[:, 0].bool()
    offset = points - joint(points, "neck")
    covered = (offset[..., 2] > 0.15) & (offset[..., 0].abs() < 0.17) & (offset[..., 1] > -0.1)
    return hidden | (covered & among(points, "wrist")[:, 0].bool() & dice.chance(0.6, 1, 1))


def add_faults(picture: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """Offsets, jitter, drop-outs, swapped sides and a low frame rate, on (N, T, V, 2)."""
    dice, (_, frames, joints, _) = Dice(picture), picture.shape
    limbs = among(picture, "elbow", "wrist", "knee", "ankle")
    swap = (dice.drift(frames, 8, 1) > 1) & dice.chance(0.08, 1, 1)
    swap = swap & among(picture, "knee", "ankle")[:, 0].bool()
    swap |= (dice.drift(frames, 6, 1) > 1.2) & dice.chance(0.04, 1, 1)
    picture = picture[:, :, list(BODY.mirror)].where(swap[..., None], picture)
    blur = dice.uniform(0, 0.25, 1, 1, 1) * dice.chance(0.3, 1, 1, 1)
    padded = torch.cat([picture[:, :1], picture, picture[:, -1:]], 1)
    picture = picture + blur * (padded[:, 2:] + padded[:, :-2] - 2 * picture)
    noise = dice.normal(1, frames, joints, 2) + dice.drift(frames, 7, joints * 2).reshape(
        picture.shape
    )
    noise = noise * (1 + 5 * dice.chance(0.005, frames, joints, 1))
    picture = picture + noise * dice.uniform(0, 0.09, 1, 1, 1).square() * (1 + limbs)
    picture = picture + dice.normal(0.014, 1, joints, 2)
    # Fast, side-on or lying bodies throw it: for a moment a limb, or all of them, are far off.
    thrown = (dice.drift(frames, 8, 1) > 0.5)[..., None] * dice.chance(0.3, 1, 1, 1)
    errors = dice.drift(frames, 14, joints * 2).reshape(picture.shape) * dice.uniform(
        0, 0.06, 1, 1, 1
    )
    picture = picture + thrown * errors * (0.5 + 1.5 * limbs * dice.chance(0.3, 1, joints, 1))
    lost = (dice.drift(frames, 6, joints) > 0.6) & dice.chance(0.06, 1, joints)
    lost |= dice.chance(0.015, 1, joints)
    picture, sure = retarget(
        picture,
        (seen & ~(lost & (limbs + among(picture, "nose"))[:, 0].bool())).float(),
        BODY,
        BODY,
    )
    return picture, sure > 0
