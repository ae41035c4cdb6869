"""Takes through the streaming pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass

from tqdm import tqdm

from recognizer.prediction import Prediction
from recognizer.runtime import Runtime
from recognizer.segments import Segment
from recognizer.streaming import ActionStream
from train.evaluation.views import as_seen
from train.takes import Take


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    top5: list[str]
    segments: list[Segment]
    predictions: list[Prediction]

    @property
    def answer(self) -> str | None:
        return self.top5[0] if self.top5 else None

    @property
    def right(self) -> bool:
        return self.answer == self.take.label


def recognise(runtime: Runtime, takes: Sequence[Take]) -> list[Result]:
    results = []
    for take in tqdm(takes, "recognising", unit="clip", leave=False, disable=None):
        stream = ActionStream(runtime)
        predictions = stream.push(as_seen(take))
        top5 = [label for label, _ in stream.top()]
        results.append(Result(take, top5, stream.segments, predictions))
    return results


def accuracy(results: Sequence[Result]) -> dict[str, float]:
    """Over the takes that show one thing."""
    scored = [result for result in results if result.take.label]
    return {
        "top1": sum(r.right for r in scored) / len(scored),
        "top5": sum(r.take.label in r.top5 for r in scored) / len(scored),
        "clips": len(scored),
    }
