"""What the recognizer says about one moment."""

from dataclasses import dataclass

import numpy as np

from recognizer.labels import NOT_ACTIONS
from recognizer.skeleton.clip import Floats
from recognizer.skeleton.layout import Layout


@dataclass(frozen=True, eq=False)
class Attention:
    layout: Layout
    evidence: Floats  # (V, T') for the leading label
    graph: Floats | None  # (source, target): the last block's C, averaged over its subsets

    def joint_evidence(self) -> Floats:
        """(V,) from 0 for the joint that speaks least for the label to 1 for the one that most."""
        mean = self.evidence.mean(-1)
        return np.asarray((mean - mean.min()) / max(float(np.ptp(mean)), 1e-9))

    def strongest_links(self, count: int, among: Floats) -> list[tuple[int, int, float]]:
        """(source, target, weight) between different joints that are non-zero in (V,) `among`."""
        if self.graph is None:
            return []
        weights = self.graph * np.outer(among > 0, among > 0) * (1 - np.eye(len(among)))
        order = np.argsort(weights, axis=None)[::-1][:count]
        links = zip(*np.unravel_index(order, weights.shape), strict=True)
        return [(int(s), int(t), float(weights[s, t])) for s, t in links if weights[s, t] > 0]


@dataclass(frozen=True, eq=False)
class Prediction:
    """With nobody in view, `scores` is empty."""

    time: float
    scores: dict[str, float]  # calibrated and smoothed, best first
    action: str | None = None  # the action under way, once it is sure enough to be a segment
    hidden: tuple[str, ...] = ()  # parts that some action needs, and that are out of view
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
