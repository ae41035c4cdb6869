"""The training loop."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss
from tqdm import trange

from recognizer.checkpoint import Description
from recognizer.errors import InputError, reading
from recognizer.files import replacing
from recognizer.models import Network, Output
from recognizer.skeleton.features import features
from train.batches import Batch, Batches
from train.report import say

_SLIGHT = 0.005  # square metres
_EVIDENCE_SCALE = 4.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    steps: int = 100  # an epoch's batches; windows are drawn at random, so there is no natural end
    batch: int = 64
    rate: float = 1e-2
    decay: float = 0.05
    seed: int = 0

    def factor(self, step: int) -> float:
        """A short warm-up, then a straight line down to zero."""
        total = self.epochs * self.steps
        return min((step + 1) / min(50, total / 5), 1 - step / total)


def _has_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return kind == "cpu" and torch.cpu._is_avx512_bf16_supported()


def run(network: Network, description: Description, batch: Batch) -> Output:
    """In bfloat16 where the hardware makes that faster."""
    kind = batch.points.device.type
    x = features(batch.points, batch.seen, description.preprocessing.layout, description.members[0])
    with torch.autocast(kind, torch.bfloat16, enabled=_has_bfloat16(kind)):
        output: Output = network(x)
    return output


def _loss(logits: Tensor, targets: Tensor, membership: Tensor) -> Tensor:
    """Half for the fine class, which keeps the features general, and half for its label."""
    labels = (logits.softmax(-1) @ membership).clamp(min=1e-9).log()
    fine = cross_entropy(logits, targets, label_smoothing=0.02)
    return (fine + nll_loss(labels, membership[targets].argmax(-1))) / 2


def _misplaced(network: Network, output: Output, batch: Batch) -> Tensor:
    """How far the true class's evidence is from lying on the joints that move.

    The graphs let any joint carry any other's news, so left alone a network may keep its evidence
    for a wave on a knee. Windows with little movement count for little.
    """
    weights = network.classifier.weight[batch.targets]
    evidence = (output.features[:, 0].mean(2).float() * weights[:, None]).sum(-1)
    points, seen = batch.points[:, 0], batch.seen[:, 0, ..., None]
    centre = (points * seen).sum(1, keepdim=True) / seen.sum(1, keepdim=True).clamp(min=1)
    movement = ((points - centre).square() * seen).sum(-1).mean(1)
    share = movement / (movement.sum(-1, keepdim=True) + _SLIGHT)
    return -(share * (evidence / _EVIDENCE_SCALE).log_softmax(-1)).sum(-1).mean()


def _optimizers(network: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon for the blocks' matrices, AdamW for the rest."""
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for name, weight in network.named_parameters():
        is_matrix = name.startswith("blocks.") and weight.dim() == 2 and not name.endswith("bias")
        (matrices if is_matrix else others).append(weight)
    return [
        torch.optim.Muon(matrices, schedule.rate, schedule.decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, schedule.rate, weight_decay=0),
    ]


def fit(
    network: Network,
    description: Description,
    batches: Batches,
    schedule: Schedule,
    validate: Callable[[], str],
    progress: Path,
) -> None:
    """Train to the last epoch. `progress` is saved after each, and a rerun goes on from it."""
    optimizers = _optimizers(network, schedule)
    parts: list[Any] = [network, *optimizers]
    identity, done = repr((description, asdict(schedule))), 0
    if progress.exists():
        with reading(progress):
            saved = torch.load(progress, "cpu", weights_only=True)
        if saved["identity"] != identity:
            raise InputError(
                f"{progress}: from a run with other settings; delete it or change --out"
            )
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
        done = saved["epoch"]
        say(f"Resuming after epoch {done}.")
    membership = description.membership().to(network.classifier.weight.device)
    for epoch in range(done, schedule.epochs):
        torch.manual_seed(schedule.seed * 100_003 + epoch)
        network.train()
        total, title = membership.new_zeros(()), f"epoch {epoch + 1}/{schedule.epochs}"
        for step in trange(schedule.steps, desc=title, leave=False, disable=None):
            batch = batches.draw(schedule.batch)
            output = run(network, description, batch)
            loss = _loss(output.logits.float(), batch.targets, membership)
            loss = loss + 0.1 * _misplaced(network, output, batch)
            loss.backward()
            for optimizer in optimizers:
                rate = schedule.rate * schedule.factor(epoch * schedule.steps + step)
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
                optimizer.zero_grad()
            total += loss.detach()
        if not math.isfinite(mean := float(total) / schedule.steps):
            raise InputError(f"{title}: the loss is no longer a number, so training has stopped")
        network.eval()
        say(f"{title}: loss {mean:.3f}{validate()}")
        with replacing(progress) as file:
            states = [part.state_dict() for part in parts]
            torch.save({"identity": identity, "epoch": epoch + 1, "states": states}, file)
