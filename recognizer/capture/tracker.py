"""Identities for MediaPipe's anonymous poses, and the choice of whom to follow."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from recognizer.skeleton.clip import GONE, Clip, Floats

_MEMORY = 2.0  # seconds that a lost person is waited for before a bystander takes their place
_SETTLING = 1.0  # seconds in which a much larger person can still take over from a new choice
_MUCH_LARGER = 1.5


@dataclass(eq=False)
class _Track:
    trunk: Floats  # (joints, 2) nose, shoulders and hips, in picture heights
    born: float
    seen: float
    row: int | None = None  # where they are in the current frame

    @property
    def size(self) -> float:
        return float(np.linalg.norm(np.ptp(self.trunk, axis=0))) + 1e-6

    def distance(self, trunk: Floats) -> float:
        """In trunk sizes. Sorting makes it blind to MediaPipe swapping left and right."""
        apart = np.sort(trunk, axis=0) - np.sort(self.trunk, axis=0)
        return float(np.linalg.norm(apart, axis=-1).mean()) / self.size


class Tracker:
    """Follows the largest person in view, and stays with them until they leave."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._followed: _Track | None = None
        self._chosen = self._shown = self._resume = -np.inf

    def follow(self, everybody: Clip) -> Clip:
        """One frame with any number of people, to the same with one, who may be all missing."""
        time = float(everybody.times[0])
        self._match(everybody, time)
        self._choose(time)
        row = self._followed.row if self._followed and time >= self._resume else None
        if row is not None:
            self._shown = time
        assert everybody.image is not None and everybody.world is not None
        pick = partial(_one_person, row)
        return replace(
            everybody,
            confidence=pick(everybody.confidence),
            image=pick(everybody.image),
            world=pick(everybody.world),
        )

    def _match(self, everybody: Clip, time: float) -> None:
        points, _ = everybody.picture_points()
        trunks = points[:, 0, everybody.layout.find("nose", "shoulder", "hip")]
        tracks = self._tracks = [t for t in self._tracks if time - t.seen <= _MEMORY]
        costs = np.array([[t.distance(trunk) for trunk in trunks] for t in tracks])
        costs = costs.reshape(len(tracks), len(trunks))
        reach = np.array([min(0.5 + 2 * (time - t.seen), 1.5) for t in tracks])[:, None]
        # MediaPipe sometimes reports one body twice; the followed track must get the real one.
        favour = np.array([0.2 * (t is self._followed) for t in tracks])[:, None]
        free = set(range(len(trunks)))
        for track in tracks:
            track.row = None
        pairs = linear_sum_assignment(np.where(costs <= reach, costs - favour, 2))
        for i, row in zip(*pairs, strict=True):
            if costs[i, row] <= reach[i, 0]:
                tracks[i].trunk, tracks[i].seen, tracks[i].row = trunks[row], time, row
                free.remove(row)
        tracks += [_Track(trunks[row], time, time, row) for row in sorted(free)]

    def _choose(self, time: float) -> None:
        followed = self._followed
        rivals = [t for t in self._tracks if t.row is not None and t is not followed]
        if followed and followed.row is not None:
            settling = time - self._chosen <= _SETTLING
            rivals = [t for t in rivals if settling and t.size > _MUCH_LARGER * followed.size]
        elif followed and time - followed.seen <= _MEMORY:
            waited = time - followed.seen >= GONE
            rivals = [t for t in rivals if waited and t.born > followed.seen - GONE]
        if rivals:
            self._followed, self._chosen = max(rivals, key=lambda track: track.size), time
            # An absence between two people keeps them out of each other's windows.
            self._resume = self._shown + 1.5 * GONE


def _one_person(row: int | None, values: Floats) -> Floats:
    return np.zeros((1, *values.shape[1:]), np.float32) if row is None else values[row : row + 1]
