"""A checkpoint at work: windows in, label scores and attention out."""

from typing import NamedTuple

import torch
from torch import Tensor

from recognizer.checkpoint import Checkpoint
from recognizer.labels import IDLE, OTHER
from recognizer.models import Output
from recognizer.prediction import Attention
from recognizer.skeleton.features import features
from recognizer.skeleton.framing import PARTS, parts_in_view


class Scores(NamedTuple):
    """For N windows."""

    labels: Tensor  # (N, labels) probabilities, on the CPU
    in_view: Tensor  # (N, parts)
    outputs: list[Output]  # one for each member


class Runtime:
    def __init__(self, checkpoint: Checkpoint, device: torch.device | str = "cpu") -> None:
        self.description = description = checkpoint.description
        self.labels = description.labels
        self._device = device
        self._networks = [network.to(device).eval() for network in checkpoint.networks]
        self._membership = description.membership()
        self._needs = torch.tensor(
            [[description.needs.get(label) == part for label in self.labels] for part in PARTS]
        ).float()
        self._fallback = next(
            (self.labels.index(n) for n in (OTHER, IDLE) if n in self.labels), None
        )

    @torch.no_grad()
    def run(self, points: Tensor, seen: Tensor) -> Scores:
        """Score (N, M, T, V, D) windows."""
        preprocessing = self.description.preprocessing
        moved = points.to(self._device), seen.to(self._device)
        outputs = [
            network(features(*moved, preprocessing, streams))
            for network, streams in zip(self._networks, self.description.members, strict=True)
        ]
        logits = torch.stack([output.logits for output in outputs]).cpu()
        in_view = parts_in_view(seen, preprocessing.layout)
        return Scores(self.merge(logits, in_view, self.description.temperature), in_view, outputs)

    def merge(self, logits: Tensor, in_view: Tensor, temperature: float) -> Tensor:
        """(members, N, classes) logits to (N, labels) probabilities.

        An action whose limbs are out of view cannot have been seen, so its share goes to `other`.
        """
        scores = (logits / temperature).softmax(-1).mean(0) @ self._membership
        if self._fallback is not None:
            unseen = scores * ((~in_view).float() @ self._needs)
            scores = scores - unseen
            scores[:, self._fallback] += unseen.sum(-1)
        return scores

    @torch.no_grad()
    def explain(self, scores: Scores, window: int, label: int) -> Attention:
        """The first member's attention on the first person, for the label's strongest class."""
        output = scores.outputs[0]
        logits = output.logits[window].cpu()
        target = int(logits.masked_fill(self._membership[:, label] == 0, -torch.inf).argmax())
        evidence = self._networks[0].evidence(output.features[window, 0], target)
        return Attention(
            self.description.preprocessing.layout,
            evidence.cpu().numpy(),
            output.adaptive[-1][window, 0].mean(0).cpu().numpy() if output.adaptive else None,
        )
