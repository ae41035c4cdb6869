"""From scores over time to actions with a start and an end."""

from dataclasses import dataclass

from recognizer.labels import NOT_ACTIONS


@dataclass
class Segment:
    person: int
    start: float
    end: float
    label: str
    score: float  # its highest


@dataclass(frozen=True)
class Analysis:
    duration: float
    top5: list[tuple[str, float]]
    segments: list[Segment]


@dataclass(frozen=True)
class Rule:
    """Chosen on validation people."""

    smoothing: float = 0.1  # seconds: the time constant of the running mean over scores
    begin: float = 0.8  # the score that an action must hold...
    hold: float = 0.2  # ...for this many seconds
    finish: float = 0.35  # the score below which it is over
    lead: float = 0.5  # seconds that an action has been going when its score passes `begin`
    lag: float = 0.6  # seconds that its score outlasts it


class Segmenter:
    def __init__(self, rule: Rule, person: int = 0) -> None:
        self.segments: list[Segment] = []
        self.current: Segment | None = None
        self._rule, self._person = rule, person
        self._rising: tuple[str, float] | None = None

    def update(self, time: float, scores: dict[str, float], since: float) -> None:
        """Take one moment's scores, best first, for somebody who has been in view `since`."""
        rule = self._rule
        if self.current and (score := scores[self.current.label]) >= rule.finish:
            self.current.end = max(self.current.end, time - rule.lag)
            self.current.score = max(self.current.score, score)
            return
        self.current = None
        label, score = next(iter(scores.items()))
        if label in NOT_ACTIONS or score < rule.begin:
            self._rising = None
        elif self._rising is None or self._rising[0] != label:
            self._rising = label, time
        elif time - self._rising[1] >= rule.hold - 1e-3:
            free = self.segments[-1].end if self.segments else since
            start = max(self._rising[1] - rule.lead, since, free)
            end = max(start + rule.hold, time - rule.lag)
            self.current = Segment(self._person, start, end, label, score)
            self.segments.append(self.current)
            self._rising = None

    def interrupt(self) -> None:
        """The person has gone."""
        self.current = self._rising = None
