"""The camera recipe: a bank's windows as a webcam and MediaPipe would have seen them."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from recognizer.labels import IDLE, OTHER
from recognizer.skeleton.framing import PARTS
from recognizer.skeleton.window import present
from train import augment
from train.bank import Bank
from train.body import BODY
from train.camera import add_faults, photograph
from train.examples import Example
from train.geometry import Dice, facing_camera

# By the part that a movement needs: the chance of each of the camera's framings, then the chance
# that the camera is on any side.
_VIEWS = {
    "hands": (0.35, 0.17, 0.1, 0.38, 0.22),
    "hips": (0.03, 0.07, 0.2, 0.7, 0.8),
    "legs": (0.04, 0.04, 0.17, 0.75, 0.7),
    None: (0.35, 0.15, 0.1, 0.4, 0.4),
    "unknown": (0.0, 0.1, 0.1, 0.8, 0.1),
}
_SPARE = 1.25  # Windows are drawn beyond the batch, as some turn out to be no clear example.


class Batch(NamedTuple):
    points: Tensor  # (N, M, T, V, D)
    seen: Tensor  # (N, M, T, V)
    targets: Tensor  # (N,) classes


def _needed(example: Example) -> list[bool]:
    """(V,) the joints of which one must be seen. Where that is not known, any will do."""
    part = example.movement.part
    side = example.side if part == "hands" else ""
    return [part is None or (j.endswith(PARTS[part]) and j.startswith(side)) for j in BODY.joints]


class Batches:
    """Random batches on a device. They follow torch's global seed."""

    def __init__(self, bank: Bank, classes: list[str], device: torch.device) -> None:
        self._bank, self._device = bank, device
        index = {name: i for i, name in enumerate(classes)}
        examples, movements = bank.examples, [e.movement for e in bank.examples]
        known = any(m.part for m in movements)
        # With its hands out of view a gesture looks idle; hidden legs still move the body.
        unseen = [index.get(IDLE if m.part == "hands" else OTHER, -1) for m in movements]
        table = {
            "target": [(index.get(e.name, -1), index.get(e.mirrored, -1)) for e in examples],
            "unseen": unseen,
            # A user's actions may differ only by side. Stillness has no side.
            "mirrors": [m.twin is not None for m in movements],
            "needed": [_needed(e) for e in examples],
            "views": [_VIEWS[m.part if known else "unknown"] for m in movements],
            "motion": [e.motion for e in examples],
            "seatable": [m.timing == "arms" or (known and m.label == IDLE) for m in movements],
            "restless": [m.label == IDLE for m in movements],
        }
        self._table = {name: torch.tensor(rows, device=device) for name, rows in table.items()}

    def epoch(self, steps: int, size: int) -> Iterator[Batch]:
        return (self.draw(size) for _ in range(steps))

    def draw(self, count: int) -> Batch:
        batch, clear = self.augmented(int(count * _SPARE) + 4)
        keep = clear.nonzero()[:count, 0]
        return Batch(*(values[keep] for values in batch))

    def augmented(self, count: int) -> tuple[Batch, Tensor]:
        """Windows, and (N,) which of them are clear examples of their target."""
        cut = self._bank.cut(count)
        solid = self._bank.solid[cut.rows].to(self._device)
        rows, points, seen, acting = (x.to(self._device) for x in cut)
        about = {name: column[rows] for name, column in self._table.items()}
        dice, shape = Dice(points), seen.shape

        # A pair is mirrored, turned and photographed as one body with twice the frames.
        flipped = about["mirrors"] & dice.chance(0.5)
        points, seen = augment.mirror(points.flatten(1, 2), seen.flatten(1, 2), flipped)
        needed = about["needed"][:, list(BODY.mirror)].where(flipped[:, None], about["needed"])
        targets = about["target"].gather(1, flipped[:, None].long())[:, 0]
        framing = torch.multinomial(about["views"][:, :-1], 1)[:, 0]
        close = framing == 0

        points = facing_camera(points).where(solid.view(-1, 1, 1, 1), points)
        points = augment.restrain(
            points, about["motion"][:, 0].lerp(about["motion"][:, 1], dice.uniform(0, 1))
        )
        habits = solid, close, about["seatable"], about["restless"]
        varied = _vary_bodies(
            *_apart(points, seen, shape), *(habit.repeat_interleave(shape[1]) for habit in habits)
        )
        anywhere = dice.chance(about["views"][:, -1] * (1 - 0.8 * close))
        picture, seen = photograph(varied.reshape(points.shape), seen, solid, framing, anywhere)
        picture, seen = add_faults(*_apart(picture, seen, shape))
        picture, seen = picture.reshape(*shape, 2), seen.reshape(shape)

        first = seen[:, 0, : acting.shape[1]]
        shown = ((first & needed[:, None]).any(-1) & acting).sum(1)
        hidden = (shown == 0) & acting.any(1)
        targets = about["unseen"].where(hidden, targets)
        clear = (hidden | (shown >= 0.4 * acting.sum(1))) & present(first[:, None]).any(1)
        return Batch(picture, seen, targets), clear & (targets >= 0)


def _apart(points: Tensor, seen: Tensor, shape: torch.Size) -> tuple[Tensor, Tensor]:
    """(N, M × T, V, ...) to (N × M, T, V, ...)."""
    return points.reshape(-1, *shape[2:], points.shape[-1]), seen.reshape(-1, *shape[2:])


def _vary_bodies(
    points: Tensor, seen: Tensor, solid: Tensor, close: Tensor, seatable: Tensor, idle: Tensor
) -> Tensor:
    dice = Dice(points)
    points = augment.aim_arms(augment.as_mediapipe_sees(points, solid), solid)
    upright = (points[:, :, BODY.find("ankle"), 1].amin((1, 2)) > 0.9) & solid
    seated = seatable & upright & dice.chance(0.22 + 0.4 * close)
    points = augment.seat(points, seated)
    points = augment.rest_hands(points, seated | (seatable & upright & dice.chance(0.1)))
    restless = dice.uniform(0, 1).square() * (0.7 + 1.5 * idle)
    return augment.sway(augment.rebuild(augment.restyle(points), seen), restless, solid)
