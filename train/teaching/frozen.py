"""The base model, none of whose weights teaching changes."""

import torch
from torch import Tensor

from recognizer.checkpoint import Checkpoint
from recognizer.skeleton.features import features
from train.body import BODY
from train.objective import half_precision

_BATCH = 32  # More at once is slower on a CPU.
_RIDGE = 1e-3  # of the features' mean variance


class Frozen:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self.checkpoint, self.description = checkpoint, checkpoint.description
        self.preprocessing = self.description.preprocessing
        if not checkpoint.statistics or self.preprocessing.layout != BODY:
            raise ValueError("only a model from the camera recipe can be taught")
        if len(checkpoint.networks) > 1:
            raise ValueError("an ensemble cannot be taught")
        self._network, self._device = checkpoint.networks[0].to(device).eval(), device
        classifier = self._network.classifier
        self.weight, self.bias = classifier.weight.detach().cpu(), classifier.bias.detach().cpu()
        covariance = checkpoint.statistics["covariance"]
        ridge = _RIDGE * covariance.diag().mean() * torch.eye(len(covariance))
        self.spread = torch.linalg.cholesky(covariance + ridge)
        """(C, C): turns unit noise into the way that features vary within a class."""
        self.whitening = torch.linalg.inv(self.spread)

    @torch.no_grad()
    def pooled(self, points: Tensor, seen: Tensor) -> Tensor:
        """(N, M, T, V, 2) windows to the (N, C) features that the classifier reads."""
        rows, half = [self.weight[:0]], half_precision(self._device.type)
        for i in range(0, len(points), _BATCH):
            window = points[i : i + _BATCH], seen[i : i + _BATCH]
            x = features(*window, self.preprocessing, self.description.members[0])
            with torch.autocast(self._device.type, half, half is not None):
                output = self._network(x.to(self._device))
            rows.append(output.features.float().mean((1, 2, 3)).cpu())
        return torch.cat(rows)

    def logits(self, pooled: Tensor) -> Tensor:
        """(N, classes), at the model's temperature."""
        return (pooled @ self.weight.T + self.bias) / self.description.temperature

    def scores(self, pooled: Tensor) -> dict[str, Tensor]:
        """Each label's (N,) probabilities."""
        merged = self.logits(pooled).softmax(-1) @ self.description.membership()
        return dict(zip(self.description.labels, merged.T, strict=True))

    def distance(self, some: Tensor, others: Tensor) -> float:
        """Between the means of two sets of features, in standard deviations within a class."""
        return float((self.whitening @ (some.mean(0) - others.mean(0))).norm())
