"""Everybody in a source: each on their own, or as a pair for a model that takes two."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from recognizer.capture.tracker import Tracker
from recognizer.prediction import Prediction
from recognizer.runtime import Runtime
from recognizer.segments import Segment
from recognizer.skeleton.clip import GONE, Clip, main_people
from recognizer.skeleton.window import present
from recognizer.streaming import ActionStream, push_together
from recognizer.windows import RATE


def identified(clip: Clip, runtime: Runtime) -> Clip:
    """A file's untracked people get identities, unless the model learned from such files' pairs."""
    alone = runtime.description.preprocessing.people == 1
    return Tracker.whole(clip) if alone and not clip.tracked else clip


class Scene:
    """Recognises one source. Push it a frame at a time, or a whole clip."""

    def __init__(self, runtime: Runtime, rate: float = RATE) -> None:
        self.runtime, self._rate = runtime, rate
        self._preprocessing = runtime.description.preprocessing
        self._together = self._preprocessing.people > 1
        self._streams = {0: ActionStream(runtime, rate=rate)}
        self._prominence = np.zeros(1)
        self._taken: dict[int, int] = {}
        self._lead, self._lead_seen = 0, -math.inf

    @property
    def segments(self) -> list[Segment]:
        found = (segment for stream in list(self._streams.values()) for segment in stream.segments)
        return sorted(found, key=lambda segment: (segment.start, segment.person))

    def push(self, clip: Clip, live: bool = False) -> list[Prediction]:
        """The predictions that these frames make due. `live` gives the newest, with attention."""
        if self._together:
            stream, predictions = self._streams[0], []
            for stream.rows, part in self._led(clip):
                predictions += stream.push(part, live)
            return predictions
        self._prominence = clip.prominence() + self._prominence
        for row in np.flatnonzero(self._prominence).tolist():
            if row not in self._streams:
                self._streams[row] = ActionStream(self.runtime, person=row, rate=self._rate)
        return push_together(list(self._streams.values()), clip, live)

    def take_new(self) -> list[Segment]:
        """The segments that have begun since the last call."""
        new = []
        for person, stream in self._streams.items():
            new += stream.segments[self._taken.get(person, 0) :]
            self._taken[person] = len(stream.segments)
        return sorted(new, key=lambda segment: segment.start)

    def top(self, count: int = 5) -> list[tuple[str, float]]:
        """The strongest action of those who are no bystanders. Empty if nobody was seen."""
        main = [self._streams[row] for row in main_people(self._prominence) if row in self._streams]
        return max(main, key=lambda stream: stream.strength).top(count)

    def _led(self, clip: Clip) -> Iterator[tuple[tuple[int, ...], Clip]]:
        """A window is built around its first person. If they have left, the second stands in."""
        seen = self._preprocessing.joints(clip)[1]
        here = zip(*(present(seen[:, row:]).tolist() for row in (0, 1)), strict=True)
        leads = []
        for time, both in zip(clip.times.tolist(), here, strict=True):
            if not both[self._lead] and any(both) and time - self._lead_seen >= 1.5 * GONE:
                self._lead = 1 - self._lead
            self._lead_seen = time if both[self._lead] else self._lead_seen
            leads.append(self._lead)
        start = 0
        for lead, run in groupby(leads):
            stop = start + len(list(run))
            yield (lead, 1 - lead, *range(2, self._preprocessing.people)), clip[start:stop]
            start = stop
