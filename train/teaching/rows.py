"""Fitting one new row of the classifier for each action, beside the old rows as they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from recognizer.labels import IDLE
from train.teaching.frozen import Frozen
from train.teaching.memory import Memory
from train.teaching.rehearsal import Rehearsal

# Chosen on validation people. Weights are against 1 for an action's own windows.
_NOISE, _COPIES = 2.5, 3  # standard deviations within a class, which stand for other people
_EXACT = 0.3  # the weight of an action's windows without that noise
_DECAY = 0.05
_CROWD = 8  # The old classes' weight grows with the number of actions, up to this many.
_REST, _CONTRAST = 0.3, 0.2
_DISTINCT = 6.5  # standard deviations from which a mirror image or a reversal is another action
_IDLE_QUANTILE = 0.99


class _Samples(NamedTuple):
    features: Tensor  # (N, C)
    weights: Tensor  # (N,)
    right: Tensor  # (N, classes + actions), true for the rows that may answer


def fit_rows(base: Frozen, memory: Memory, taught: Sequence[Rehearsal]) -> tuple[Tensor, Tensor]:
    """(actions, C) weights and (actions,) biases, by logistic regression on whitened features."""
    features, weights, right = map(torch.cat, zip(*_samples(base, memory, taught), strict=True))
    old, centre = base.logits(features), memory.features.mean(0)
    right_old, right_new = right.split([old.shape[1], len(taught)], 1)
    every, wanted = old.logsumexp(1, True), old.masked_fill(~right_old, -1e4).logsumexp(1, True)
    whitened = (features - centre) @ base.whitening.T
    weight = torch.zeros(len(taught), len(centre), requires_grad=True)
    bias = torch.zeros(len(taught), requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        new = torch.addmm(bias, whitened, weight.T)
        surprise = torch.cat([every, new], 1).logsumexp(1)
        surprise = surprise - torch.cat([wanted, new.masked_fill(~right_new, -1e4)], 1).logsumexp(1)
        (total := surprise @ weights + _DECAY * weight.square().sum()).backward()
        return total

    optimizer.step(loss)
    rows = weight.detach() @ base.whitening
    offsets = bias.detach() - rows @ centre
    offsets -= _excess_in_idle(base, memory, taught, rows, offsets)
    return rows * base.description.temperature, offsets * base.description.temperature


def _samples(base: Frozen, memory: Memory, taught: Sequence[Rehearsal]) -> Iterator[_Samples]:
    labels = [*base.description.classes.values(), *(r.action.name for r in taught)]
    alike = torch.tensor([[a == b for a in labels] for b in labels])
    is_old = torch.arange(len(labels)) < len(base.description.classes)
    is_idle = torch.tensor([label == IDLE for label in labels])

    def some(features: Tensor, weight: float, right: Tensor) -> _Samples:
        weights = torch.full((len(features),), weight / max(len(features), 1))
        return _Samples(features, weights, right.expand(len(features), -1))

    # The user's action wins where it overlaps an old one, unless that is idle.
    shares = torch.stack([base.logits(r.doing).softmax(-1).mean(0) for r in taught])
    kept = 1 - shares.amax(0) * ~is_idle[is_old]
    weights = memory.weights * kept[memory.classes] * min(len(taught), _CROWD)
    yield _Samples(memory.features, weights, is_old | alike[memory.classes])
    for own, r in zip(alike[~is_old], taught, strict=True):
        copies = r.doing.repeat(_COPIES, 1)
        yield some(copies + _NOISE * torch.randn_like(copies) @ base.spread.T, 1, own)
        yield some(r.doing, _EXACT, own)
        yield some(r.resting, _REST, is_old | is_idle)
        for contrast in r.contrasts:
            if all(base.distance(contrast, other.doing) > _DISTINCT for other in taught):
                yield some(contrast, _CONTRAST, is_old)


def _excess_in_idle(
    base: Frozen, memory: Memory, taught: Sequence[Rehearsal], rows: Tensor, offsets: Tensor
) -> Tensor:
    """(actions,) how far each logit must fall to lose to the old ones when nothing happens."""
    excess = torch.zeros(len(taught))
    for features in (memory.idle, torch.cat([r.waiting for r in taught])):
        idle = base.scores(features).get(IDLE, torch.zeros(len(features)))
        if len(features := features[idle > 0.5]):
            lead = features @ rows.T + offsets - base.logits(features).logsumexp(1, True)
            excess = excess.maximum(lead.quantile(_IDLE_QUANTILE, 0))
    return excess * torch.tensor([r.action.name != IDLE for r in taught])
