"""The pipeline from poses on, shared by the window, the command line and evaluation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np
import torch

from recognizer.labels import IDLE
from recognizer.prediction import Prediction
from recognizer.runtime import Runtime, Scores
from recognizer.segments import Rule, Segment, Segmenter
from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.framing import PARTS
from recognizer.windows import RATE, WindowCutter, Windows

RULE = Rule()


class ActionStream:
    """Recognises one person, or one pair. Push it a frame at a time, or a whole clip."""

    def __init__(
        self, runtime: Runtime, rule: Rule = RULE, person: int = 0, rate: float = RATE
    ) -> None:
        self.runtime, self._rule, self._person = runtime, rule, person
        self._preprocessing = runtime.description.preprocessing
        self._cutter = WindowCutter(self._preprocessing, rate)
        self._needed = set(runtime.description.needs.values())
        # The clip's people that the network is shown, in that order.
        self.rows = tuple(range(person, person + self._preprocessing.people))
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

    def push(self, clip: Clip, live: bool = False) -> list[Prediction]:
        """The predictions that these frames make due. `live` gives the newest, with attention."""
        return push_together([self], clip, live)

    def top(self, count: int = 5) -> list[tuple[str, float]]:
        """The main action so far and its rivals. Empty if nobody was seen."""
        if self._pieces and (window := self._preprocessing.whole(Clip.join(self._pieces))):
            total = self.runtime.run(window[0][None], window[1][None]).labels[0].numpy()
        elif actions := [total for action, total in self._totals.items() if action]:
            total = max(actions, key=np.max)
        elif self._totals:
            total = self._totals[None]
        else:
            return []
        return list(self.runtime.ranked(total / total.sum()).items())[:count]

    def due(self, clip: Clip, live: bool) -> Iterator[Windows]:
        clip = clip.people(self.rows)
        if self._pieces is not None:
            self._pieces.append(clip)
            if clip.times[-1] - self._pieces[0].times[0] > self._preprocessing.longest:
                self._pieces = None
        return self._cutter.cut(clip, newest_only=live)

    def take(
        self, windows: Windows, scores: Scores | None, first: int, live: bool
    ) -> Iterator[Prediction]:
        """The windows' scores start at row `first`."""
        arrived, self._since = windows.since != self._since, windows.since
        if arrived:
            self._segmenter.interrupt()
        if windows.since is None or scores is None:
            yield from (
                Prediction(t, {}, person=self._person, rows=self.rows) for t in windows.ends
            )
            return
        raw, in_view = scores.labels.numpy(), scores.in_view.tolist()
        for i, time in enumerate(windows.ends, first):
            fresh = arrived and i == first
            kept = 0 if fresh else math.exp((self._time - time) / self._rule.smoothing)
            self._smooth, self._time = kept * self._smooth + (1 - kept) * raw[i], time
            ranked = self.runtime.ranked(self._smooth)
            self._segmenter.update(time, ranked, windows.since)
            action = self._segmenter.current.label if self._segmenter.current else None
            self._totals[action] += self._smooth * _weight(ranked)
            parts = zip(PARTS, in_view[i], strict=True)
            hidden = tuple(part for part, shown in parts if not shown and part in self._needed)
            attention = self.runtime.explain(scores, i, next(iter(ranked))) if live else None
            about = self._person, self.rows, windows.since
            yield Prediction(time, ranked, action, hidden, *about, attention)


@torch.inference_mode()
def push_together(streams: Sequence[ActionStream], clip: Clip, live: bool) -> list[Prediction]:
    """Several people's windows go through the network as one batch."""
    predictions: list[Prediction] = []
    for batch in zip_longest(*(stream.due(clip, live) for stream in streams)):
        filled = [windows for windows in batch if windows and windows.since is not None]
        scores, first = None, 0
        if filled:
            points, seen = (
                torch.cat(parts) for parts in zip(*(w[2:] for w in filled), strict=True)
            )
            scores = streams[0].runtime.run(points, seen)
        for stream, windows in zip(streams, batch, strict=True):
            if windows:
                predictions += stream.take(windows, scores, first, live)
                first += len(windows.points)
    return predictions


def _weight(scores: dict[str, float]) -> float:
    """A moment counts as far as something happens in it, so stillness outvotes nothing."""
    return (1 - scores.get(IDLE, 0.0)) ** 2 + 1e-3
