"""What the base model knows, as features to rehearse beside the new ones. It needs no data."""

import random
from collections import Counter
from typing import NamedTuple

import torch
from torch import Tensor

from recognizer.labels import IDLE, OTHER
from train.bank import Bank
from train.batches import Batches
from train.examples import classes_of
from train.movements import MOVEMENTS
from train.synthesis.hands import MOVES, move_hands
from train.synthesis.puppet import as_clip, clock, standing
from train.takes import Span, Take
from train.teaching.frozen import Frozen

_DRAWS = 6000  # from the statistics, and a sixth as many again for idle
_WIDER = 1.3  # Real features have longer tails than a Gaussian's.
_PRIOR = 30  # windows that the shared variance counts for, in each class's own
_LABEL_WEIGHT, _OTHER_WEIGHTS = 1.1, {IDLE: 2.2, OTHER: 0.9}  # against 1 for a new action
_GENERATED, _GENERATED_WEIGHT, _TAKES_A_MOVE = 1000, 12.0, 12


class Memory(NamedTuple):
    features: Tensor  # (N, C)
    classes: Tensor  # (N,)
    weights: Tensor  # (N,)
    idle: Tensor  # (N', C) of generated people who do nothing


def recall(base: Frozen) -> Memory:
    drawn, classes, weights = _drawn(base)
    generated, idle = _generated(base)
    return Memory(
        torch.cat([drawn, generated]),
        torch.cat([classes, base.logits(generated).argmax(-1)]),
        torch.cat([weights, torch.full((len(generated),), _GENERATED_WEIGHT / len(generated))]),
        generated[idle],
    )


def _drawn(base: Frozen) -> tuple[Tensor, Tensor, Tensor]:
    """From a Gaussian for each class, with its own variances and the shared correlations."""
    statistics, labels = base.checkpoint.statistics, list(base.description.classes.values())
    count, shared = statistics["count"], base.spread.square().sum(1)
    variance = (statistics["variance"] * count[:, None] + shared * _PRIOR) / (
        count[:, None] + _PRIOR
    )
    each = [_DRAWS // len(labels) + 1 + _DRAWS // 6 * (name == IDLE) for name in labels]
    draws = torch.tensor(each) * (count > 0)
    classes = torch.repeat_interleave(draws)
    noise = torch.randn(len(classes), len(shared)) @ base.spread.T
    features = statistics["mean"][classes] + _WIDER * noise * (variance / shared).sqrt()[classes]
    sharing = Counter(labels)
    weights = torch.tensor([_OTHER_WEIGHTS.get(n, _LABEL_WEIGHT) / sharing[n] for n in labels])
    return features, classes, (weights / draws)[classes]


def _generated(base: Frozen) -> tuple[Tensor, Tensor]:
    """The features of a puppet that fidgets and gestures, and (N,) where it is idle."""
    rng, times, takes = random.Random(0), clock(6.5), []
    for name in [name for name in MOVES if not name.startswith("swipe")] * _TAKES_A_MOVE:
        points, start, end = move_hands(times, standing(times), rng, name)
        takes.append(
            Take("", "", name, as_clip(times, points), (Span(MOVEMENTS[name], start, end),))
        )
    bank = Bank(takes, base.preprocessing)
    classes = list(classes_of(bank.examples))
    points, seen, targets = Batches(bank, classes, torch.device("cpu")).draw(_GENERATED)
    return base.pooled(points, seen), targets == classes.index(IDLE)
