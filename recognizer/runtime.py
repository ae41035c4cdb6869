"""A checkpoint at work: windows in, label scores and attention out."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from recognizer.attention import Attention, Graphs
from recognizer.checkpoint import Checkpoint
from recognizer.labels import IDLE, OTHER
from recognizer.members import Members
from recognizer.models import Output
from recognizer.skeleton.clip import Clip, Floats
from recognizer.skeleton.framing import PARTS
from recognizer.skeleton.layouts import MEDIAPIPE33


class Scores(NamedTuple):
    """For N windows."""

    labels: Tensor  # (N, labels) probabilities, on the CPU
    in_view: Tensor  # (N, parts)
    outputs: list[Output]  # one for each member


class Runtime:
    def __init__(self, checkpoint: Checkpoint, device: torch.device | str = "cpu") -> None:
        self.description = description = checkpoint.description
        self.labels = description.labels
        self.members = Members(checkpoint, torch.device(device))
        first = self.members.checkpoint.networks[0]
        convolutions: list[Any] = [block.spatial for block in first.blocks]
        self._graphs: list[tuple[Any, ...]] = [
            (one, *map(_array, one.constant())) for one in convolutions
        ]
        self._membership = description.membership()
        self._outside = np.where(self._membership.numpy(), 0, -np.inf)
        self._classifier = list(map(_array, first.classifier.parameters()))
        self._needs = torch.tensor(
            [[description.needs.get(label) == part for label in self.labels] for part in PARTS]
        ).float()
        fallback = next((label for label in (OTHER, IDLE) if label in self.labels), None)
        self._fallback = (
            torch.tensor([x == fallback for x in self.labels]) * 1.0 if fallback else None
        )

    @torch.no_grad()
    def run(self, points: Tensor, seen: Tensor) -> Scores:
        """Score (N, M, T, V, D) windows."""
        in_view, *inputs = self.members.front(points, seen)
        outputs = self.members(inputs)
        logits = torch.stack([output.logits for output in outputs])
        return Scores(self.merge(logits, in_view, self.description.temperature), in_view, outputs)

    def merge(self, logits: Tensor, in_view: Tensor, temperature: float) -> Tensor:
        """(members, N, classes) logits to (N, labels) probabilities.

        An action whose limbs are out of view cannot have been seen, so its share goes to `other`.
        """
        scores = (logits / temperature).softmax(-1).mean(0) @ self._membership
        if self._fallback is not None:
            unseen = scores * ((~in_view).float() @ self._needs)
            scores = scores - unseen + unseen.sum(-1, keepdim=True) * self._fallback
        return scores

    def ranked(self, scores: Floats) -> dict[str, float]:
        """(labels,) scores by name, the best first."""
        values = scores.tolist()
        return {self.labels[i]: values[i] for i in np.argsort(-scores, kind="stable").tolist()}

    def suits(self, source: object) -> bool:
        """A model that knows only one sensor's own joints does not suit MediaPipe's."""
        own = isinstance(source, Clip) and source.layout != MEDIAPIPE33
        return own or not self.description.sensor_only

    @torch.no_grad()
    def explain(self, scores: Scores, window: int, leader: str) -> Attention:
        output = scores.outputs[0]
        logits = output.logits.numpy()[window]
        strongest = (logits[:, None] + self._outside).argmax(0)
        graphs = [
            Graphs(
                fixed,
                learned,
                _array(convolution.own(output.adaptive[i][window])) if output.adaptive else None,
            )
            for i, (convolution, fixed, learned) in enumerate(self._graphs)
        ]
        return Attention(
            self.description.preprocessing.layout,
            self._graphs[0][0].subsets,
            self.description.architecture.spatial != "adaptive",
            graphs,
            [_array(gates[window]) for gates in output.gates],
            _array(output.features[window]),
            self.labels,
            leader,
            *(values[strongest] for values in (*self._classifier, logits)),
        )


def _array(tensor: Tensor) -> Floats:
    return tensor.numpy(force=True).astype(np.float32, copy=False)
