"""A few takes as many windows, through the camera recipe's own augmentation."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from recognizer.labels import IDLE
from recognizer.skeleton.framing import PARTS, parts_in_view
from recognizer.skeleton.window import Preprocessing
from train.augment import mirror
from train.bank import Bank, Cut
from train.batches import Batches
from train.body import BODY
from train.takes import Movement, Span, Take
from train.teaching.actions import Action
from train.teaching.frozen import Frozen

_ACTION = "action"
_BEGUN = 0.5, 1.0  # A window must hold this share of the action, or this many seconds of it.
_SPARE = 5  # times as many windows are cut as are wanted
_STILL = 0.2  # metres that any joint covers in a window


class Rehearsal(NamedTuple):
    """An action's pooled features, each (N, C)."""

    action: Action
    doing: Tensor
    resting: Tensor  # the same person before and after
    waiting: Tensor  # those of the rests in which nothing moves
    contrasts: tuple[Tensor, Tensor]  # the action in a mirror, and backwards


class _Bank(Bank):
    """Gives the action or the rests, but not its very start: a rising hand can be anything."""

    def __init__(self, takes: Sequence[Take], preprocessing: Preprocessing) -> None:
        super().__init__(takes, preprocessing)
        self.rests = torch.tensor([example.movement.label == IDLE for example in self.examples])
        lengths = torch.tensor([example.end - example.start for example in self.examples])
        self._least = (_BEGUN[0] * lengths).clamp(max=_BEGUN[1]) / preprocessing.seconds
        self.resting = False

    def cut(self, count: int) -> Cut:
        cut = super().cut(_SPARE * count + 100)
        begun = cut.acting.float().mean(1) >= self._least[cut.rows].clamp(max=0.5)
        rests = self.rests[cut.rows]
        wanted = rests if self.resting else begun & ~rests
        keep = wanted.nonzero()[:count, 0] if wanted.any() else (~rests).nonzero()[:count, 0]
        return Cut(*(values[keep] for values in cut))


def rehearse(base: Frozen, action: Action, count: int) -> Rehearsal:
    """About `count` windows of the action, and fewer of what it is not."""
    needs, twin = action.needs, _ACTION if action.either_side else None
    movement = Movement(_ACTION, _ACTION, None, "arms" if needs == "hands" else "any", twin=twin)
    takes = [
        Take("", "", "", take.clip, tuple(Span(movement, *span) for span in take.activity.spans))
        for take in action.takes
    ]
    bank = _Bank(takes, base.preprocessing)
    batches = Batches(bank, [_ACTION, IDLE], torch.device("cpu"))
    points, seen, _ = batches.draw(count)
    if needs and (shown := parts_in_view(seen, BODY)[:, list(PARTS).index(needs)]).any():
        points, seen = points[shown], seen[shown]
    few = points[: count // 4], seen[: count // 4]
    contrasts = base.pooled(*_mirrored(*few)), base.pooled(few[0].flip(2), few[1].flip(2))
    doing = base.pooled(points, seen)

    bank.resting = True
    points, seen, targets = batches.draw(count // 6)
    points, seen = points[targets == 1], seen[targets == 1]
    resting = base.pooled(points, seen)
    travel = ((points.amax(2) - points.amin(2)).norm(dim=-1) * seen.all(2)).amax((1, 2))
    return Rehearsal(action, doing, resting, resting[travel < _STILL], contrasts)


def _mirrored(points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    flat = torch.nn.functional.pad(points, (0, 1)).flatten(1, 2), seen.flatten(1, 2)
    flipped, twins = mirror(*flat, torch.tensor(True))
    return flipped[..., :2].reshape(points.shape), twins.reshape(seen.shape)
