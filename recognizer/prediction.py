"""What the recognizer says about one moment, and about many."""

from dataclasses import dataclass

from recognizer.attention import Attention
from recognizer.labels import NOT_ACTIONS
from recognizer.segments import Segment
from recognizer.skeleton.clip import Floats


@dataclass(frozen=True, eq=False)
class Prediction:
    """With nobody in view, `scores` is empty."""

    time: float
    scores: dict[str, float]  # calibrated and smoothed, best first
    action: str | None = None  # the action under way, once it is sure enough to be a segment
    hidden: tuple[str, ...] = ()  # parts that some action needs, and that are out of view
    person: int = 0  # 0 for a pair
    rows: tuple[int, ...] = (0,)  # the clip's people that went into the network, in that order
    since: float | None = None  # when they came into view
    attention: Attention | None = None

    @property
    def headline(self) -> str:
        """What to tell somebody who is watching. An action is not named before it is sure."""
        if not self.scores:
            return "no person"
        leader = next(iter(self.scores))
        return self.action or (leader if leader in NOT_ACTIONS else "…")

    def top(self, count: int = 5) -> list[tuple[str, float]]:
        return list(self.scores.items())[:count]


@dataclass(frozen=True, eq=False)
class Overview:
    """A file at a glance."""

    times: Floats
    curves: dict[str, Floats]  # one person's score at those times, for the actions that rise at all
    segments: list[Segment]  # everybody's
