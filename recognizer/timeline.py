"""A file's predictions, kept so that any moment can be looked up."""

import math
from bisect import bisect_right
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recognizer.growing import Growing
from recognizer.labels import NOT_ACTIONS
from recognizer.prediction import Overview, Prediction
from recognizer.runtime import Runtime
from recognizer.scene import Scene
from recognizer.skeleton.clip import Clip
from recognizer.windows import window_at

_MOST_CURVES, _FAINT = 12, 0.25


class Timeline:
    """One thread pushes while others look."""

    def __init__(self, runtime: Runtime) -> None:
        self.scene, self.labels = Scene(runtime), runtime.labels
        self.reached = -math.inf  # the time of the last frame that has been analysed
        self._runtime = runtime
        self._rows: dict[int, Growing] = {}
        self._states: dict[tuple[Any, ...], int] = {}  # what changes seldom is stored once
        self._by_number: list[tuple[Any, ...]] = []
        self._type = np.dtype(
            [("time", "f8"), ("state", "i4"), ("scores", "f4", (len(self.labels),))]
        )

    def push(self, clip: Clip) -> None:
        new: dict[int, list[tuple[float, int, list[float]]]] = {}
        for p in self.scene.push(clip):
            if (state := (p.action, p.hidden, p.person, p.rows, p.since)) not in self._states:
                self._states[state] = len(self._by_number)
                self._by_number.append(state)
            scores = [p.scores.get(label, 0.0) for label in self.labels]
            new.setdefault(p.person, []).append((p.time, self._states[state], scores))
        for person, rows in new.items():
            if person not in self._rows:
                self._rows = self._rows | {person: Growing(np.empty(0, self._type))}
            self._rows[person].extend(np.array(rows, self._type))
        self.reached = float(clip.times[-1])

    def at(self, time: float) -> dict[int, Prediction]:
        """Each person's latest prediction. Empty where the analysis has not got to."""
        found = {}
        for person, growing in self._rows.items() if time <= self.reached else ():
            if count := bisect_right((rows := growing.values)["time"], time):
                end, number, scores = rows[count - 1].item()
                state = self._by_number[number]
                ranked = {} if state[-1] is None else self._runtime.ranked(scores)
                found[person] = Prediction(end, ranked, *state)
        return found

    def explained(self, prediction: Prediction, clip: Clip) -> Prediction:
        """With the attention of the very window that gave it."""
        if prediction.since is None:
            return prediction
        preprocessing = self._runtime.description.preprocessing
        window = window_at(clip, preprocessing, prediction.rows, prediction.time, prediction.since)
        leader = next(iter(prediction.scores))
        attention = self._runtime.explain(self._runtime.run(*window), 0, leader)
        return replace(prediction, attention=attention)

    def peak(self, label: str) -> tuple[int, float]:
        """The person and the time with the label's highest score, where it is an action if ever."""
        named = np.array([state[0] == label for state in self._by_number])
        best = []
        for person, growing in self._rows.items():
            rows = growing.values
            strength = rows["scores"][:, self.labels.index(label)] + named[rows["state"]]
            best.append((strength.max(), person, float(rows["time"][strength.argmax()])))
        return max(best)[1:]

    def overview(self, person: int, columns: int) -> Overview:
        """A person's scores in at most this many columns, each the highest that it covers."""
        rows = self._rows[person].values if person in self._rows else np.empty(0, self._type)
        starts = np.arange(0, len(rows), len(rows) // columns + 1)
        scores: NDArray[Any] = (
            np.maximum.reduceat(rows["scores"], starts) if len(rows) else rows["scores"]
        )
        peaks = scores.max(0, initial=0)
        order = [i for i in np.argsort(-peaks) if self.labels[i] not in NOT_ACTIONS]
        curves = {self.labels[i]: scores[:, i] for i in order[:_MOST_CURVES] if peaks[i] > _FAINT}
        return Overview(rows["time"][starts], curves, [replace(s) for s in self.scene.segments])
