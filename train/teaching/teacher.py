"""From a base model and usable takes to a taught model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import torch

from recognizer.checkpoint import Checkpoint
from recognizer.errors import InputError
from recognizer.labels import IDLE, NOT_ACTIONS
from train.teaching import checks
from train.teaching.actions import Action
from train.teaching.frozen import Frozen
from train.teaching.graft import graft
from train.teaching.memory import Memory, recall
from train.teaching.progress import Progress
from train.teaching.rehearsal import Rehearsal, rehearse
from train.teaching.rows import fit_rows

_WINDOWS = 3000  # shared out over the actions...
_FEWEST, _MOST = 128, 384  # ...within these limits for each


class Teacher:
    """The same takes always give the same model."""

    def __init__(self, base: Frozen, progress: Progress) -> None:
        self._base, self._progress = base, progress

    @cached_property
    def _memory(self) -> Memory:
        torch.manual_seed(0)
        return recall(self._base)

    def teach(self, actions: Sequence[Action], only_taught: bool = False) -> Checkpoint:
        base, progress = self._base, self._progress
        actions = [usable for action in actions if (usable := self._without_idle(action)).takes]
        progress.at(0.3, "Recalling the built-in actions")
        taught, count = [], min(max(_WINDOWS // max(len(actions), 1), _FEWEST), _MOST)
        memory = self._memory if actions else None
        for i, action in enumerate(actions):
            progress.at(0.5 + 0.4 * i / len(actions), "Studying the takes")
            torch.manual_seed(0)
            taught.append(rehearse(base, action, count))
        progress.at(0.9, "Learning")
        while taught and memory:
            model = graft(base, taught, *fit_rows(base, memory, taught), only_taught)
            if len(clear := [r for r in taught if self._stands_out(model, r)]) == len(taught):
                self._name_rivals(model, taught)
                return model
            taught = clear
        raise InputError("Nothing was taught, as no action has a usable take.")

    def _without_idle(self, action: Action) -> Action:
        takes = []
        for take in action.takes:
            if action.name not in NOT_ACTIONS and checks.is_idle(self._base, take):
                sentence = f"A take of “{action.name}” is left out: it is no different from idle."
                self._progress.warn(sentence, action.name, take.path)
            else:
                takes.append(take)
        return replace(action, takes=takes)

    def _stands_out(self, model: Checkpoint, rehearsal: Rehearsal) -> bool:
        name = rehearsal.action.name
        if name in NOT_ACTIONS or checks.mistaken_for(model, rehearsal) != IDLE:
            return True
        self._progress.warn(f"“{name}” is left out: it is no different from idle.", name)
        return False

    def _name_rivals(self, model: Checkpoint, taught: Sequence[Rehearsal]) -> None:
        for rehearsal in taught:
            name, rivals = rehearsal.action.name, [checks.mistaken_for(model, rehearsal)]
            if name not in self._base.description.labels:  # A correction is meant to overrule.
                rivals.append(checks.known_as(self._base, rehearsal, model.description.labels))
            for rival in filter(None, dict.fromkeys(rivals)):
                sentence = f"“{name}” is too like “{rival}”, so each may be taken for the other."
                self._progress.warn(sentence, name)
