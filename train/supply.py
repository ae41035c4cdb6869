"""A set as a recipe feeds it to the loop: live windows, or whole clips."""

from dataclasses import replace
from typing import NamedTuple

import torch

from recognizer.errors import InputError
from recognizer.labels import NOT_ACTIONS
from recognizer.skeleton.window import Preprocessing
from train.bank import Bank
from train.batches import Batch, Batches
from train.clips import ClipBatches
from train.datasets.catalogue import Dataset
from train.datasets.items import Item
from train.datasets.trimmed import Trimmed
from train.examples import classes_of
from train.recipes import Recipe
from train.takes import Take

_WATCHED = 1024  # validation windows or clips after each epoch
_CALIBRATING = 2000  # takes


class Supply(NamedTuple):
    recipe: Recipe  # with the steps and the batch size that fit the set
    source: Batches | ClipBatches
    clips: int  # that train
    classes: dict[str, str]
    needs: dict[str, str]
    held_out: list[Item]
    validation: list[Batch]
    calibration: list[Take]


def windows(
    dataset: Dataset, recipe: Recipe, p: Preprocessing, device: torch.device, ahead: int
) -> Supply:
    """Some people are always held out, as they calibrate the scores."""
    bank = Bank(dataset.takes("train"), p, ahead)
    classes = classes_of(bank.examples)
    _need_two(set(classes.values()))
    movements = {example.movement for example in bank.examples}
    needs = sorted((m.label, m.part) for m in movements if m.part and m.label not in NOT_ACTIONS)
    held_out = dataset.items("validate")
    stride = len(held_out) // _CALIBRATING + 1
    takes = [take for i, take in enumerate(dataset.takes("validate")) if i % stride == 0]
    validation = []
    if takes:
        source = Batches(Bank(takes, p), list(classes), device)
        validation = [b for b in source.epoch(_WATCHED // p.batch, p.batch) if len(b.targets)]
    if isinstance(dataset, Trimmed):
        recipe = replace(recipe, steps=max(recipe.steps, bank.takes // recipe.batch))
    source = Batches(bank, list(classes), device)
    return Supply(recipe, source, bank.takes, classes, dict(needs), held_out, validation, takes)


def clips(
    dataset: Trimmed,
    recipe: Recipe,
    p: Preprocessing,
    device: torch.device,
    ahead: int,
    validate: bool,
) -> Supply:
    """The whole training part trains, unless validation is asked for."""
    _need_two(set(labels := dataset.labels))
    items = dataset.items("train") if validate else dataset.training
    held_out = dataset.items("validate") if validate else []
    if validate and not held_out:
        raise InputError("--validate: nobody can be held out without losing a whole label")
    validation = list(ClipBatches(held_out, labels, p, device).epoch(_WATCHED // p.batch, p.batch))
    batch = min(recipe.batch, len(items))
    recipe = replace(recipe, batch=batch, steps=len(items) // batch)
    source = ClipBatches(items, labels, p, device, recipe.variation, ahead)
    classes = {label: label for label in labels}
    return Supply(recipe, source, len(items), classes, {}, held_out, validation, [])


def _need_two(labels: set[str]) -> None:
    if len(labels) < 2:
        raise InputError("training needs usable clips of at least two labels")
