"""The base model and its new rows as one ordinary checkpoint."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import torch
from torch import Tensor

from recognizer.checkpoint import Checkpoint
from recognizer.labels import NOT_ACTIONS, OTHER
from train.teaching.frozen import Frozen
from train.teaching.rehearsal import Rehearsal

TAUGHT = "taught"
"""The key, in a checkpoint's `training`, of the labels that have a user's takes."""


def graft(
    base: Frozen, taught: Sequence[Rehearsal], weight: Tensor, bias: Tensor, only_taught: bool
) -> Checkpoint:
    old, actions = base.description, [r.action for r in taught]
    names = list(dict.fromkeys([*old.training.get(TAUGHT, ()), *(a.name for a in actions)]))
    kept = {*names, *NOT_ACTIONS} if only_taught else set(old.labels)
    classes = {name: label if label in kept else OTHER for name, label in old.classes.items()}
    needs = {label: part for label, part in old.needs.items() if label in kept}
    for action in actions:
        free = next(n for i in count(1) if (n := f"{action.name} (taught {i})") not in classes)
        classes[free] = action.name
        if action.name not in (*old.labels, *NOT_ACTIONS) and action.needs:
            needs[action.name] = action.needs
        elif action.name in needs and not action.shows(needs[action.name]):
            del needs[action.name]  # Squats at a desk: the user has shown what they look like.
    training = old.training | {TAUGHT: names, "only_taught": only_taught}
    description = replace(old, classes=classes, needs=needs, training=training)

    [network] = description.build()
    head = {"classifier.weight": (base.weight, weight), "classifier.bias": (base.bias, bias)}
    tensors = base.checkpoint.networks[0].state_dict()
    network.load_state_dict(tensors | {name: torch.cat(pair) for name, pair in head.items()})
    added = {
        "count": torch.tensor([float(len(r.doing)) for r in taught]),
        "mean": torch.stack([r.doing.mean(0) for r in taught]),
        "variance": torch.stack([r.doing.var(0, correction=0) for r in taught]),
    }
    known = base.checkpoint.statistics
    statistics = known | {name: torch.cat([known[name], rows]) for name, rows in added.items()}
    return Checkpoint(description, [network.eval()], statistics)
