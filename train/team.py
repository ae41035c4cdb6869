"""The processes of a run: one, or as many as torchrun has started."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

from recognizer.models.layers import Norm

T = TypeVar("T")
_PATIENCE = timedelta(hours=24)  # The others wait while one converts the set.


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1
    local_rank: int = 0

    @contextmanager
    def one_first(self) -> Iterator[None]:
        """On each machine one process goes ahead, so that the others find its caches."""
        if self.local_rank:
            distributed.barrier()
        yield
        if self.size > 1 and not self.local_rank:
            distributed.barrier()

    def total(self, values: Tensor) -> Tensor:
        return _summed(values) if self.size > 1 else values

    def gather(self, mine: list[T]) -> list[T]:
        """Undoes `everything[rank::size]`."""
        if self.size == 1:
            return mine
        parts: list[Any] = [None] * self.size
        distributed.all_gather_object(parts, mine)
        return [parts[i % self.size][i // self.size] for i in range(sum(map(len, parts)))]

    def as_one(self, module: nn.Module) -> nn.Module:
        """The module as if one process ran the whole batch: gradients and batch norm are shared."""
        if self.size == 1:
            return module
        for layer in module.modules():
            if isinstance(layer, Norm):
                layer.__class__ = _SharedNorm
        return nn.parallel.DistributedDataParallel(module)


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    local_rank = int(os.environ["LOCAL_RANK"])
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", local_rank))
    else:
        device = torch.device("cpu")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    yield Team(device, distributed.get_rank(), distributed.get_world_size(), local_rank)
    distributed.barrier()
    distributed.destroy_process_group()


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        distributed.all_reduce(values := values.clone())
        return values

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return _Sum.forward(ctx, gradients[0])


_summed: Callable[[Tensor], Tensor] = _Sum.apply


class _SharedNorm(Norm):
    """torch's own SyncBatchNorm runs only on GPUs."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().forward(x)
        rows = x.flatten(0, -2).float()
        sums = _summed(torch.cat([rows.sum(0), rows.new_tensor([len(rows)])]))
        mean, count = sums[:-1] / sums[-1], sums[-1]
        variance = _summed((rows := rows - mean).square().sum(0)) / count
        with torch.no_grad():
            assert self.running_mean is not None and self.running_var is not None
            assert self.num_batches_tracked is not None and self.momentum
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum)
            self.num_batches_tracked += 1
        scale = self.weight * (variance + self.eps).rsqrt()
        return (rows * scale + self.bias).view(x.shape).to(x.dtype)
