"""One recorded body as many: other builds, postures and habits. All are (N, T, V, 3) metres.

Bodies face the camera here. Flat ones have z = 0, and keep what a picture cannot tell.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import normalize

from recognizer.skeleton.layout import Layout
from train.body import BODY
from train.geometry import Dice, among, forward, joint, middle, turn

_ANKLES = [BODY.index(name.replace("knee", "ankle")) for name in BODY.joints]
_UPPER = ("nose", "neck", "shoulder", "elbow", "wrist")


def _per_body(values: Tensor) -> Tensor:
    return values.view(-1, 1, 1, 1)


@cache
def _ancestry(layout: Layout) -> Tensor:
    lines = [layout.ancestry(i) for i in range(len(layout))]
    return torch.tensor([[float(j in line) for j in range(len(layout))] for line in lines])


def mirror(
    points: Tensor, seen: Tensor, which: Tensor, layout: Layout = BODY
) -> tuple[Tensor, Tensor]:
    twins = list(layout.mirror)
    flipped = points[:, :, twins] * points.new_tensor([-1, 1, 1])
    which = _per_body(which)
    return flipped.where(which, points), seen[:, :, twins].where(which[..., 0], seen)


def restrain(points: Tensor, amount: Tensor) -> Tensor:
    """Keep only (N,) `amount` of the motion around one of the frames: 0 freezes the pose."""
    frame = Dice(points).uniform(0, points.shape[1]).long().clamp(max=points.shape[1] - 1)
    pose = points[torch.arange(len(points), device=points.device), frame][:, None]
    return pose + _per_body(amount) * (points - pose)


def as_mediapipe_sees(points: Tensor, solid: Tensor) -> Tensor:
    """A depth sensor gives the head's centre for the nose, and hips that are high and narrow."""
    dice, neck = Dice(points), joint(points, "neck")

    def resized(bone: Tensor, low: float, high: float) -> Tensor:
        """The change that gives the bone a mean length between these."""
        length = bone.norm(dim=-1, keepdim=True).mean(1, keepdim=True).clamp(min=0.05)
        return bone * (dice.uniform(low, high, 1, 1, 1) / length - 1)

    nose = resized(joint(points, "nose") - neck, 0.15, 0.25)
    nose = nose + forward(points) * dice.uniform(0.02, 0.13, 1, 1, 1)
    lower = resized(middle(points, "hip") - neck, 0.44, 0.54)
    wider = resized(points - middle(points, "hip"), 0.085, 0.125)
    change = among(points, "nose") * nose + among(points, "hip") * (lower + wider)
    knees = (
        lower.norm(dim=-1, keepdim=True) * 0.4 * normalize(points[:, :, _ANKLES] - points, dim=-1)
    )
    return points + _per_body(solid) * (change + knees)


def rebuild(points: Tensor, seen: Tensor, layout: Layout = BODY, most: float = 0.2) -> Tensor:
    """Scale each bone, by default by 0.8 to 1.25, nearly alike on both sides."""
    dice, parents, twins = Dice(points), list(layout.parents), list(layout.mirror)
    wide = dice.uniform(-most, most, len(layout))
    left = torch.arange(len(layout), device=points.device) <= points.new_tensor(twins)
    scales = (wide.where(left, wide[:, twins]) + dice.uniform(-most, most, len(layout)) / 8).exp()
    change = (scales - 1) * (seen & seen[..., parents]).any(1)
    bones = points - points[:, :, parents]
    return points + _ancestry(layout).to(points.device) @ (bones * change[:, None, :, None])


def aim_arms(points: Tensor, solid: Tensor) -> Tensor:
    """The same gesture a little higher or lower, and further out or in."""
    dice, neck = Dice(points), joint(points, "neck")
    aimed = turn(points - neck, "x", dice.normal(11, 1, 1)) + neck
    aimed = aimed + (points - neck).abs()[..., 2:] * dice.normal(0.15, 1, 1, 1) * points.new_tensor(
        [1, 0, 0]
    )
    return points + _per_body(solid) * among(points, "elbow", "wrist") * (aimed - points)


def restyle(points: Tensor) -> Tensor:
    """Nobody moves quite as another does: a wider or narrower sweep, and a path that wanders."""
    dice, frames = Dice(points), points.shape[1]
    arms = among(points, "wrist") + 0.6 * among(points, "elbow")
    limbs = points - joint(points, "neck")
    sweep = (limbs - limbs.mean(1, keepdim=True)) * dice.uniform(-0.25, 0.15, 1, 1, 3)
    wander = dice.drift(frames, 3, 6).unflatten(-1, (2, 3)) * dice.uniform(0, 0.025, 1, 1, 1)
    side = [int("left" in name) for name in BODY.joints]
    return points + arms * (sweep * points.new_tensor([1, 0.3, 1]) + wander[:, :, side])


def seat(points: Tensor, which: Tensor) -> Tensor:
    """Put the upper body on seated legs."""
    dice, points = Dice(points), points.clone()
    thigh_angle, down = dice.uniform(65, 105, 1), points.new_tensor([0, 1, 0])
    for side, outwards in (("left", -1), ("right", 1)):
        hip, knee, ankle = (BODY.index(f"{side}_{part}") for part in ("hip", "knee", "ankle"))
        thigh = turn(turn(0.42 * down, "x", -thigh_angle), "y", outwards * dice.uniform(-12, 28, 1))
        shin = turn(0.4 * down, "x", dice.uniform(-40, 30, 1))
        knees = points[:, :, hip].mean(1, keepdim=True) + thigh
        points[:, :, knee] = knees.where(which[:, None, None], points[:, :, knee])
        points[:, :, ankle] = (knees + shin).where(which[:, None, None], points[:, :, ankle])
    return points


def rest_hands(points: Tensor, which: Tensor) -> Tensor:
    """Hands that hang down go onto a lap or a desk; raised ones stay where they are."""
    dice, points = Dice(points), points.clone()
    lift = dice.uniform(0.03, 0.24, 1)
    for side, inwards in (("left", -1), ("right", 1)):
        elbow, wrist = BODY.index(f"{side}_elbow"), BODY.index(f"{side}_wrist")
        below = points[:, :, wrist, 1] - joint(points, "neck")[:, :, 0, 1]
        hanging = ((below - 0.1) / 0.35).clamp(0, 1) * which[:, None]
        shift = [inwards * dice.uniform(-0.06, 0.17, 1), -lift, -dice.uniform(0.15, 0.3, 1)]
        moved = hanging[..., None] * torch.stack(shift, -1)
        points[:, :, wrist] += moved
        points[:, :, elbow] += moved * points.new_tensor([0, 0.15, 0.3])
    return points


def sway(points: Tensor, amount: Tensor, solid: Tensor) -> Tensor:
    """Lean from the hips and move the head, as people do all the time. `amount` is (N,)."""
    dice, frames, pelvis = Dice(points), points.shape[1], middle(points, "hip")
    angles = dice.drift(frames, 3, 3) * amount[:, None, None] * 3 + dice.normal(3, 1, 3)
    leaning = turn(points - pelvis, "z", angles[..., :1])
    leaning = turn(leaning, "x", 1.5 * angles[..., 1:2] * solid[:, None, None])
    leaning = turn(leaning, "y", 1.5 * angles[..., 2:] * solid[:, None, None]) + pelvis
    head = dice.drift(frames, 4, 3)[:, :, None] * _per_body(amount) * 0.012
    return points + among(points, *_UPPER) * (leaning - points) + among(points, "nose") * head
