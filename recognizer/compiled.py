"""The CPU's fast path: a checkpoint's traces, run by OpenVINO. Any thread may call them."""

import os
import sys
from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from recognizer.checkpoint import Checkpoint
from recognizer.models import Network, Output
from recognizer.skeleton.clip import Floats
from recognizer.traces import Trace, traces

_LARGE = 1e9  # weights × joints in a window, from which bfloat16 is worth its rounding
_LANES = min(os.cpu_count() or 1, 4)  # windows at once, each on one thread


@cache
def openvino() -> Any:
    """Its import would report itself to Intel, but goes on quietly without the reporting module."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


class _Request:
    """Its own memory is written and read, which is quicker than handing arrays over."""

    def __init__(self, model: Any) -> None:
        self.run = model.create_infer_request()
        self._inputs = [tensor.data for tensor in self.run.input_tensors]
        self._outputs = [tensor.data for tensor in self.run.output_tensors]

    def put(self, inputs: Sequence[Tensor], window: int) -> None:
        for room, values in zip(self._inputs, inputs, strict=True):
            room[0] = values.numpy()[window]

    def take(self) -> list[Floats]:
        return [values.copy() for values in self._outputs]


class _Lanes:
    """Threads that each take one window at a time. A lone lane is the caller's own thread, which
    makes a small network a seventh quicker."""

    def __init__(self, core: Any, model: Any, count: int, halved: bool = False) -> None:
        settings = {
            "NUM_STREAMS": count,
            "INFERENCE_NUM_THREADS": count,
            "INFERENCE_PRECISION_HINT": "bf16" if halved else "f32",
            "ENABLE_CPU_PINNING": False,
        }
        self._model = core.compile_model(model, "CPU", settings)
        self._count, self._halved = count, halved
        self._idle: deque[_Request] = deque()

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        count = len(inputs[0])
        requests = [self._request() for _ in range(min(self._count, count))]
        if count == 1:
            requests[0].put(inputs, 0)
            requests[0].run.infer(share_outputs=True)
            found = requests[0].take()
        else:
            rows = []
            for i in range(count + len(requests)):
                request = requests[i % len(requests)]
                if i >= len(requests):
                    request.run.wait()
                    rows.append(request.take())
                if i < count:
                    request.put(inputs, i)
                    request.run.start_async()
            found = list(map(np.concatenate, zip(*rows, strict=True)))
        self._idle += requests
        tensors = map(torch.from_numpy, found)  # NumPy has no bfloat16, and only carries its bits.
        return [one.view(torch.bfloat16).float() if self._halved else one for one in tensors]

    def _request(self) -> _Request:
        try:
            return self._idle.pop()
        except IndexError:
            return _Request(self._model)


class CompiledFront:
    """For one window, whose many small steps in torch would take a tenth of a live update."""

    def __init__(self, core: Any, trace: Trace) -> None:
        self._alone, self._together = (
            _Lanes(core, core.read_model(trace.graph()), 1),
            trace.module(),
        )

    def __call__(self, points: Tensor, seen: Tensor) -> Sequence[Tensor]:
        return (self._alone if len(points) == 1 else self._together)(points, seen)


class Compiled:
    """Stands in for a network."""

    def __init__(self, core: Any, trace: Trace, network: Network) -> None:
        joints = trace.inputs["x"][..., 0].numel()
        large = sum(weight.numel() for weight in network.parameters()) * joints >= _LARGE
        halved = large and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self.precision = "bf16" if halved else "f32"
        model = core.read_model(trace.graph())
        if halved:  # For float32 outputs, it would also run the last blocks' sums in float32.
            ends = openvino().preprocess.PrePostProcessor(model)
            for output in range(len(model.outputs)):
                ends.output(output).tensor().set_element_type(openvino().Type.bf16)
            model = ends.build()
        self._alone, self._together = (_Lanes(core, model, n, halved) for n in (1, _LANES))
        self._classifier = network.classifier
        self._graphs = sum(output.get_partial_shape().rank == 5 for output in model.outputs[2:])

    def __call__(self, x: Tensor) -> Output:
        pooled, features, *attention = (self._alone if len(x) == 1 else self._together)(x)
        graphs, gates = attention[: self._graphs], attention[self._graphs :]
        return Output(self._classifier(pooled), features, graphs, gates)


def compile_parts(checkpoint: Checkpoint) -> tuple[CompiledFront, list[Compiled]]:
    core, (front, *members) = openvino().Core(), traces(checkpoint)
    pairs = zip(members, checkpoint.networks, strict=True)
    return CompiledFront(core, front), [Compiled(core, *pair) for pair in pairs]
