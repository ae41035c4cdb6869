"""What the public sets lack, acted by their own bodies: falls, lying down, and busy hands."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from recognizer.labels import IDLE
from recognizer.skeleton.window import resample
from train import augment
from train.body import BODY, body_of
from train.geometry import among, facing_camera, middle, turn
from train.movements import MOVEMENTS
from train.synthesis.puppet import SIDES, as_clip, clock, reach, through
from train.takes import Span, Take

_SOURCES = ("utd_mhad", "kard", "kinder_gator")  # Their takes open on a calm, upright person.
_EACH = {
    "fall": 0.5,
    "lie down": 0.12,
    "get up": 0.08,
    IDLE: 0.5,
    "gesture": 0.6,
    "touch face": 0.2,
}


def extra_takes(takes: Sequence[Take], seed: int = 0) -> Iterator[Take]:
    """Each is made from one real take, and belongs to the same person."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    for take in takes:
        movement = take.spans[0].movement
        if take.source not in _SOURCES or not movement or movement.timing not in ("arms", "gait"):
            continue
        for name in (name for name, share in _EACH.items() if rng.random() < share):
            times = clock(6.5)
            if name in ("fall", "lie down", "get up"):
                points, start, end = _topple(
                    times, _pose(take, times * (name == "fall")), rng, name
                )
            else:
                points, start, end = _busy_hands(times, _pose(take, times * 0), rng, name)
            span = Span(MOVEMENTS[name], start, end)
            person = f"{take.source} {take.person}"
            yield Take(
                "synthetic", person, f"{name} from {take.name}", as_clip(times, points), (span,)
            )


def _pose(take: Take, times: Tensor) -> Tensor:
    """The take's first two seconds, facing the camera."""
    body = body_of(take.clip)
    points, _ = resample(body.times, body.points, body.seen, body.times[0] + times.clamp(max=2.1))
    return facing_camera(points[None])[0]


def _topple(
    times: Tensor, points: Tensor, rng: random.Random, name: str
) -> tuple[Tensor, float, float]:
    """The knees give way and the body tips over, in any direction, onto the floor or a bed."""
    u, falls = rng.uniform, name == "fall"
    start = u(1.5, 2.1) if falls else 1.0
    length = u(0.6, 1.4) if falls else u(3.2, 4.2)
    progress = ((times - start) / length).clamp(0, 1)
    if falls and rng.random() < 0.25:
        points = augment.seat(points[None], torch.tensor([True]))[0]
    else:
        feet = {side: points[:, BODY.index(f"{side}_ankle")].clone() for side in SIDES}
        crouch = through(progress, [(0, 0), (u(0.5, 0.75), u(0.05, 0.6)), (1, u(0.02, 0.3))])
        points = points + crouch[:, None, None] * torch.tensor([0, 1, u(0, 0.4)])
        for side, foot in feet.items():
            reach(points, side, "ankle", foot)
    for side, sign in SIDES.items():
        wrist = points[:, BODY.index(f"{side}_wrist")]
        flung = [torch.tensor([sign * u(-0.05, 0.45), u(-0.3, 0.45), u(-0.5, 0.15)]) for _ in "ab"]
        path = through(progress, [(0.5, flung[0]), (1, flung[1])])
        target = path + points[:, BODY.index(f"{side}_shoulder")]
        reach(points, side, "wrist", wrist.lerp(target, (2 * progress).clamp(max=1)[:, None]))
    hips, upper = middle(points, "hip"), among(points, "nose", "neck", "shoulder", "elbow", "wrist")
    fold = through(progress, [(0, 0), (0.6, u(-5, 55)), (1, u(-10, 25))])
    points = points + upper * (turn(points - hips, "x", fold[:, None]) + hips - points)
    floor, heading = middle(points, "ankle")[:1], torch.tensor(u(-180, 180))
    tip = u(68, 95) * (progress ** u(1.5, 2.6) if falls else through(progress, [(0, 0), (1, 1)]))
    points = turn(points - floor, "y", heading + u(-50, 50) * progress[:, None])
    points = turn(turn(points, "x", tip[:, None]), "y", -heading)
    points[..., 1].clamp_(max=0.05)
    points = points + floor - middle(points, "hip") * torch.tensor([1, 0, 1]) * u(0, 0.8)
    if name == "get up":
        return points.flip(0), float(times[-1]) - start - length, float(times[-1]) - start - 0.3
    return points, start + 0.25 * length, start + length + 0.3 * falls


def _busy_hands(
    times: Tensor, points: Tensor, rng: random.Random, name: str
) -> tuple[Tensor, float, float]:
    """Hands that rest, type or prop the chin (idle); that talk or handle things; that touch the face."""
    u, end = rng.uniform, float(times[-1])
    neck, lead = points[0, BODY.index("neck")], rng.choice(list(SIDES))
    begin, finish = (
        (0.0, end) if name == IDLE else (1.2, u(2.4, 3.0) if name == "touch face" else u(2.6, 5.2))
    )
    both, level, pace = rng.random() < 0.55, u(0.08, 0.4), u(0.25, 0.8)
    for side, sign in SIDES.items():
        home = points[0, BODY.index(f"{side}_wrist")] - neck
        if name == IDLE or rng.random() < 0.4:
            home = torch.tensor([sign * u(0.02, 0.3), u(0.25, 0.45), u(-0.4, -0.15)])
        chin = torch.tensor([sign * u(-0.01, 0.07), u(-0.07, 0.06), u(-0.2, -0.11)])
        centre, spread = None, 0.0
        if name == IDLE:
            home = (
                chin + torch.tensor([0, 0.04, 0]) if side == lead and rng.random() < 0.2 else home
            )
            centre, spread = home, u(0, 0.02)
        elif name == "touch face" and side == lead:
            centre, spread = chin - torch.tensor([0, u(0, 0.1), 0]), 0.02
        elif name == "gesture" and (both or side == lead):
            centre = torch.tensor([sign * u(-0.05, 0.22), level + u(-0.05, 0.05), u(-0.35, -0.14)])
            spread = u(0.02, 0.11)
        keys: list[tuple[float, object]] = [(begin - 0.3, home)]
        at = begin + 0.25
        while centre is not None and at < finish - 0.2:
            keys.append((at, centre + spread * torch.tensor([u(-1, 1), u(-1, 1), u(-1, 1)])))
            at += pace * u(0.6, 1.4)
        reach(points, side, "wrist", neck + through(times, [*keys, (finish + 0.3, home)]))
    return points, begin, finish
