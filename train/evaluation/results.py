"""Takes through the streaming pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass

from tqdm import tqdm

from recognizer.prediction import Prediction
from recognizer.runtime import Runtime
from recognizer.segments import Segment
from recognizer.skeleton.clip import Floats
from recognizer.streaming import ActionStream
from train.evaluation.answers import main_scores
from train.evaluation.views import as_seen
from train.takes import Take


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    answer: str | None
    scores: Floats  # of its main action
    segments: list[Segment]
    predictions: list[Prediction]

    @property
    def right(self) -> bool:
        return self.answer == self.take.label


def recognise(runtime: Runtime, takes: Sequence[Take]) -> list[Result]:
    results = []
    for take in tqdm(takes, "recognising", unit="clip", leave=False, disable=None):
        stream = ActionStream(runtime)
        predictions = stream.push(as_seen(take))
        scores = main_scores(runtime, stream)
        answer = runtime.labels[scores.argmax()] if scores.any() else None
        results.append(Result(take, answer, scores, stream.segments, predictions))
    return results
