"""Segments in the continuous recordings."""

from typing import NamedTuple

from recognizer.labels import NOT_ACTIONS
from train.evaluation.metrics import Stretch, Truth, match, shared
from train.evaluation.results import Result

OVERLAP = 0.25
_JOINED = 0.5  # seconds; two spans of one label that are closer than this are one
# UTKinect's people also walk, and put things down, in the rows that it leaves unlabelled.
_UNLABELLED = {"utkinect": ("walk", "bend over")}


class Tally(NamedTuple):
    true: int
    false: int
    excused: int  # unmatched, but mostly in an ignored span
    delays: list[float]  # for each true action that was found: its start to its label showing


def _mostly_in(found: Stretch, spans: list[Truth]) -> bool:
    return sum(shared(found, span) for span in spans) > (found.end - found.start) / 2


def tally(result: Result) -> Tally:
    truths: list[Truth] = []
    labelled: list[Truth] = []
    ignored: list[Truth] = []
    for span in result.take.spans:
        truth = Truth(span.movement.label if span.movement else "", span.start, span.end)
        (labelled if span.movement else ignored).append(truth)
        if truths and truth.label == truths[-1].label and truth.start - truths[-1].end < _JOINED:
            truths[-1] = truths[-1]._replace(end=truth.end)
        elif span.movement and truth.label not in NOT_ACTIONS:
            truths.append(truth)
    matches = match(result.segments, truths, OVERLAP)
    delays, excused = [], 0
    for i, found in enumerate(result.segments):
        if i in matches:
            shown = (p.time for p in result.predictions if p.action == found.label)
            delays.append(next(t for t in shown if t >= found.start) - truths[matches[i]].start)
        elif found.label in _UNLABELLED.get(result.take.source, ()):
            excused += not _mostly_in(found, labelled)
        else:
            excused += _mostly_in(found, ignored)
    return Tally(len(truths), len(result.segments) - len(matches) - excused, excused, delays)


def f1(tallies: list[Tally], excuse: bool = True) -> float:
    hits = sum(len(t.delays) for t in tallies)
    false = sum(t.false + (0 if excuse else t.excused) for t in tallies)
    return 2 * hits / (hits + false + sum(t.true for t in tallies))
