"""EE-GCN's layers. Equation numbers are the paper's.

Features are channels last, (N, V, T, C): a 1×1 convolution is a linear layer, and mixing joints is
one batched product over rows of T × C values.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, relu


class Norm(nn.BatchNorm1d):
    """Batch norm over the last axis."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.flatten(0, -2)).view(x.shape)


def _matrix(outputs: int, inputs: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(outputs, inputs) / inputs**0.5)


def pointwise(inputs: int, outputs: int, bias: bool = True) -> nn.Module:
    """A 1×1 convolution and batch norm."""
    return nn.Sequential(nn.Linear(inputs, outputs, bias), Norm(outputs))


class GraphConv(nn.Module):
    """The adaptive graph convolution, equations 5 and 6, with its K subsets in one product."""

    fixed: Tensor

    def __init__(self, inputs: int, outputs: int, fixed: Tensor) -> None:
        super().__init__()
        subsets = len(fixed)
        self.register_buffer("fixed", fixed, persistent=False)  # A
        self.learned = nn.Parameter(torch.full_like(fixed, 1e-6))  # B
        self.embed = nn.Linear(inputs, 2 * subsets * (outputs // 4))  # θ and φ, which give C
        self.weight = _matrix(outputs, subsets * inputs)
        self.bias = nn.Parameter(torch.zeros(subsets, outputs))
        self.norm = Norm(outputs)
        self.shortcut = nn.Identity() if inputs == outputs else pointwise(inputs, outputs)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(N, V, T, inputs) to (N, V, T, outputs), and C as (N, K, source, target)."""
        n, joints, frames, _ = x.shape
        subsets = len(self.fixed)
        embedded = self.embed(x).view(n, joints, frames, 2, subsets, -1)
        source, target = embedded.permute(3, 0, 4, 1, 2, 5).flatten(-2)  # (N, K, V, T × width)
        adaptive = (source @ target.mT / source.shape[-1]).softmax(-2)
        graph = (self.fixed + self.learned + adaptive).permute(0, 3, 1, 2).flatten(1, 2)
        gathered = (graph @ x.flatten(2)).view(n, joints, subsets, frames, -1)
        mixed = linear(gathered.transpose(2, 3).flatten(3), self.weight, self.bias.sum(0))
        return relu(self.norm(mixed) + self.shortcut(x)), adaptive


class TemporalConv(nn.Module):
    """A k×1 convolution without bias, batch norm and ReLU: equation 8."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.kernel = kernel
        self.weight = _matrix(outputs, kernel * inputs)
        self.norm = Norm(outputs)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight.view(len(self.weight), 1, self.kernel, -1).permute(0, 3, 1, 2)
        y = conv2d(x.permute(0, 3, 1, 2), weight, padding=(0, self.kernel // 2))
        return relu(self.norm(y.permute(0, 2, 3, 1)))


class TemporalExtension(nn.Module):
    """One-shot aggregation and eSE, equations 9 to 11.

    The stride is in the aggregating 1×1 convolution, so that every kernel sees every frame.
    """

    def __init__(self, channels: int, kernels: Sequence[int], stride: int) -> None:
        super().__init__()
        half = channels // 2
        self.stride = stride
        self.convs = nn.ModuleList(
            TemporalConv(half if i else channels, half, k) for i, k in enumerate(kernels)
        )
        self.aggregate = pointwise(channels + half * len(kernels), channels, bias=False)
        self.excite = nn.Linear(channels, channels)
        self.shortcut = nn.Identity() if stride == 1 else pointwise(channels, channels)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(N, V, T, C) to (N, V, T / stride, C), and the channel gates (N, C)."""
        scales = [x]
        for conv in self.convs:
            scales.append(conv(scales[-1]))
        scales = [scale[:, :, :: self.stride] for scale in scales]
        merged = relu(self.aggregate(torch.cat(scales, -1)))
        gates = self.excite(merged.mean((1, 2))).sigmoid()
        return relu(merged * gates[:, None, None] + self.shortcut(scales[0])), gates


class Block(nn.Module):
    """Equation 12. The parallel graph convolution reads every stride-th frame of f_spatial."""

    def __init__(
        self, inputs: int, outputs: int, fixed: Tensor, kernels: Sequence[int], stride: int
    ) -> None:
        super().__init__()
        self.spatial = GraphConv(inputs, outputs, fixed)
        self.temporal = TemporalExtension(outputs, kernels, stride)
        self.parallel = GraphConv(outputs, outputs, fixed)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The block's output, the C of its first graph convolution, and its channel gates."""
        spatial, adaptive = self.spatial(x)
        temporal, gates = self.temporal(spatial)
        enhanced, _ = self.parallel(spatial[:, :, :: self.temporal.stride].contiguous())
        return temporal + enhanced, adaptive, gates
