"""The frame that every network shares, and the table of networks."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from recognizer.models.graph import adjacency
from recognizer.models.layers import Block
from recognizer.skeleton.layout import Layout


@dataclass(frozen=True)
class Architecture:
    name: str
    widths: tuple[int, ...]
    strides: tuple[int, ...]
    kernels: tuple[int, ...] = (1, 5, 9)


NETWORKS = {
    row.name: row
    for row in (
        Architecture(
            "ee-gcn",
            widths=(64, 64, 64, 64, 128, 128, 128, 256, 256, 256),
            strides=(1, 1, 1, 1, 2, 1, 1, 2, 1, 1),
        ),
        Architecture("ee-gcn-lite", widths=(64, 96, 128, 128), strides=(2, 1, 2, 1)),
    )
}


class Output(NamedTuple):
    """Scores and attention for N clips of M people."""

    logits: Tensor  # (N, classes)
    features: Tensor  # (N, M, V, T', C), before pooling
    adaptive: list[Tensor]  # each block's C: (N, M, subset, source joint, target joint)
    gates: list[Tensor]  # each block's eSE gates: (N, M, C)


class Network(nn.Module):
    """Input batch norm, blocks, global average pooling, one linear layer."""

    def __init__(
        self, architecture: Architecture, layout: Layout, channels: int, classes: int, people: int
    ) -> None:
        super().__init__()
        fixed, widths = adjacency(layout), (channels, *architecture.widths)
        self.norm = nn.BatchNorm1d(people * len(layout) * channels)
        self.blocks = nn.ModuleList(
            Block(widths[i], widths[i + 1], fixed, architecture.kernels, stride)
            for i, stride in enumerate(architecture.strides)
        )
        self.classifier = nn.Linear(widths[-1], classes)

    def forward(self, x: Tensor) -> Output:
        """x is (N, M, T, V, channels)."""
        n, people, frames, joints, _ = x.shape
        x = self.norm(x.transpose(1, 2).reshape(n * frames, -1))
        x = x.view(n, frames, people * joints, -1).transpose(1, 2)
        x = x.reshape(n * people, joints, frames, -1).contiguous()
        adaptive, gates = [], []
        for block in self.blocks:
            x, graph, gate = block(x)
            adaptive.append(graph.unflatten(0, (n, people)))
            gates.append(gate.unflatten(0, (n, people)))
        features = x.unflatten(0, (n, people))
        return Output(self.classifier(features.mean((1, 2, 3))), features, adaptive, gates)

    def evidence(self, features: Tensor, target: int) -> Tensor:
        """(..., V, T') for one class. Its mean plus the class's bias is the class's logit."""
        return features @ self.classifier.weight[target]
