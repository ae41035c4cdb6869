"""The pipeline from poses on, shared by the window, the command line and evaluation."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from recognizer.labels import IDLE
from recognizer.prediction import Prediction
from recognizer.runtime import Runtime
from recognizer.segments import Rule, Segment, Segmenter
from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.framing import PARTS
from recognizer.windows import WindowCutter

RULE = Rule()


class ActionStream:
    """Recognises one person, or one pair. Push it a frame at a time, or a whole clip."""

    def __init__(self, runtime: Runtime, rule: Rule = RULE, person: int = 0) -> None:
        self._runtime, self._rule, self._person = runtime, rule, person
        self._preprocessing = runtime.description.preprocessing
        self._cutter = WindowCutter(self._preprocessing)
        self._segmenter = Segmenter(rule, person)
        self._since: float | None = None
        self._time = 0.0
        self._smooth: Floats = np.zeros(len(runtime.labels))
        # For each action, and for None outside any: the weighted sum of its moments' scores.
        self._totals: dict[str | None, Floats] = defaultdict(lambda: np.zeros(len(runtime.labels)))
        # Everything so far, while it could be one trimmed clip for a model that learned from such.
        self._pieces: list[Clip] | None = [] if self._preprocessing.fit != "sliding" else None

    @property
    def segments(self) -> list[Segment]:
        return self._segmenter.segments

    @property
    def strength(self) -> float:
        """The main action's score over time."""
        return max((total.max() for action, total in self._totals.items() if action), default=0)

    def push(
        self, clip: Clip, live: bool = False, rows: tuple[int, ...] | None = None
    ) -> list[Prediction]:
        """The predictions that these frames make due. `live` gives the newest, with attention.

        `rows` are the clip's people to show to the network, by default from its own person on.
        """
        rows = rows or tuple(range(self._person, self._person + self._preprocessing.people))
        clip = clip.people(rows)
        if self._pieces is not None:
            self._pieces.append(clip)
            if clip.times[-1] - self._pieces[0].times[0] > self._preprocessing.longest:
                self._pieces = None
        return list(self._predict(clip, live, rows))

    def top(self, count: int = 5) -> list[tuple[str, float]]:
        """The main action so far and its rivals. Empty if nobody was seen."""
        if self._pieces and (window := self._preprocessing.whole(Clip.join(self._pieces))):
            total = self._runtime.run(window[0][None], window[1][None]).labels[0].numpy()
        elif actions := [total for action, total in self._totals.items() if action]:
            total = max(actions, key=np.max)
        elif self._totals:
            total = self._totals[None]
        else:
            return []
        return list(self._runtime.ranked(total / total.sum()).items())[:count]

    def _predict(self, clip: Clip, live: bool, rows: tuple[int, ...]) -> Iterator[Prediction]:
        needed = self._runtime.description.needs.values()
        for windows in self._cutter.cut(clip, newest_only=live):
            arrived, self._since = windows.since != self._since, windows.since
            if arrived:
                self._segmenter.interrupt()
            if windows.since is None:
                yield from (
                    Prediction(time, {}, person=self._person, rows=rows) for time in windows.ends
                )
                continue
            scores = self._runtime.run(windows.points, windows.seen)
            for i, (time, raw) in enumerate(zip(windows.ends, scores.labels.numpy(), strict=True)):
                kept = (
                    0
                    if arrived and i == 0
                    else math.exp((self._time - time) / self._rule.smoothing)
                )
                self._smooth, self._time = kept * self._smooth + (1 - kept) * raw, time
                ranked = self._runtime.ranked(self._smooth)
                self._segmenter.update(time, ranked, windows.since)
                action = self._segmenter.current.label if self._segmenter.current else None
                self._totals[action] += self._smooth * _weight(ranked)
                in_view = zip(PARTS, scores.in_view[i].tolist(), strict=True)
                hidden = tuple(part for part, shown in in_view if not shown and part in needed)
                leader = next(iter(ranked))
                attention = self._runtime.explain(scores, i, leader) if live else None
                yield Prediction(
                    time, ranked, action, hidden, self._person, rows, windows.since, attention
                )


def _weight(scores: dict[str, float]) -> float:
    """A moment counts as far as something happens in it, so stillness outvotes nothing."""
    return (1 - scores.get(IDLE, 0.0)) ** 2 + 1e-3
