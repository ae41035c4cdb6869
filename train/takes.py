"""Labelled recordings."""

from dataclasses import dataclass, field
from typing import Literal

from recognizer.skeleton.clip import Clip

Role = Literal["train", "validate", "test"]
Timing = Literal["arms", "legs", "dip", "bounce", "level", "gait", "any", "whole"]


@dataclass(frozen=True)
class Movement:
    """A fine class. Several can count for one label."""

    name: str
    label: str
    part: str | None = None  # what must be in view for a window to be an example of it
    timing: Timing = "any"  # how to find it inside a take
    sided: bool = False  # done with one limb, which gives a class for each side
    twin: str | None = None  # what it is in a mirror; None forbids mirroring


@dataclass(frozen=True)
class Span:
    """Seconds of a take. Without a movement, the span is neither trained on nor scored."""

    movement: Movement | None
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Take:
    source: str
    person: str
    name: str
    clip: Clip = field(repr=False)
    spans: tuple[Span, ...]

    @property
    def label(self) -> str | None:
        """What the whole take shows, if it shows one thing."""
        labels = {span.movement.label if span.movement else None for span in self.spans}
        return labels.pop() if len(labels) == 1 else None
