"""The CPU's fast path: a network traced to ONNX once, cached, and run by OpenVINO.

Only what lies before the classifier is compiled, so a taught model shares its base's file.
`python -m recognizer.compiled CHECKPOINT` fills the cache.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from recognizer import tracing
from recognizer.checkpoint import Checkpoint
from recognizer.children import module_process
from recognizer.errors import InputError
from recognizer.files import cache_folder, replacing
from recognizer.models import Network, Output
from recognizer.skeleton.clip import Floats
from recognizer.skeleton.features import channels

_LARGE = 1e9  # weights × joints in a window, from which bfloat16 is worth its rounding
_LANES = min(os.cpu_count() or 1, 4)  # windows at once, each on one thread
_KEPT = 16  # files in the cache


@cache
def openvino() -> Any:
    """Its import would report itself to Intel, but goes on quietly without the reporting module."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


class _Backbone(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = tracing.frozen(network)
        self.network.classifier = nn.Identity()  # type: ignore[assignment]

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        pooled, features, adaptive, gates = self.network(x)
        return pooled, features, *adaptive, *gates


class Compiled:
    """Stands in for a network. Any thread may call it."""

    def __init__(self, network: Network, graph: bytes, example: Tensor) -> None:
        core = openvino().Core()
        work = sum(weight.numel() for weight in network.parameters()) * example[..., 0].numel()
        halved = work >= _LARGE and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self.precision = "bf16" if halved else "f32"
        settings = {"NUM_STREAMS": _LANES, "INFERENCE_NUM_THREADS": _LANES}
        settings |= {"INFERENCE_PRECISION_HINT": self.precision, "ENABLE_CPU_PINNING": False}  # type: ignore[dict-item]
        self._model = core.compile_model(core.read_model(graph), "CPU", settings)
        self._classifier = network.classifier
        self._graphs = 2 + sum(
            output.get_partial_shape().rank == 5 for output in self._model.outputs[2:]
        )
        self._idle: deque[Any] = deque()

    def __call__(self, x: Tensor) -> Output:
        windows = np.ascontiguousarray(x.numpy())
        requests = [self._request() for _ in range(min(_LANES, len(x)))]
        if len(x) == 1:  # Handing it to another thread would only add delay.
            requests[0].infer(windows, share_inputs=True, share_outputs=True)
            found = _results(requests[0])
        else:
            rows = []
            for i in range(len(x) + len(requests)):
                request = requests[i % len(requests)]
                if i >= len(requests):
                    request.wait()
                    rows.append(_results(request))
                if i < len(x):
                    request.start_async(windows[i : i + 1], share_inputs=True)
            found = list(map(np.concatenate, zip(*rows, strict=True)))
        self._idle += requests
        pooled, features, *attention = map(torch.from_numpy, found)
        split = self._graphs - 2
        return Output(self._classifier(pooled), features, attention[:split], attention[split:])

    def _request(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._model.create_infer_request()


def _results(request: Any) -> list[Floats]:
    return [tensor.data.copy() for tensor in request.output_tensors]


def _examples(checkpoint: Checkpoint) -> list[tuple[Network, Tensor]]:
    p = checkpoint.description.preprocessing
    return [
        (network, torch.zeros(1, p.people, p.frames, len(p.layout), channels(p, streams)))
        for network, streams in zip(
            checkpoint.networks, checkpoint.description.members, strict=True
        )
    ]


def _place(checkpoint: Checkpoint, network: Network, example: Tensor) -> Path:
    """By the weights, the graph, the shapes, and the code that defines the networks."""
    description = checkpoint.description
    about = description.architecture, description.preprocessing.layout, example.shape
    digest = hashlib.sha256(repr(about).encode())
    here = Path(__file__)
    for source in (*sorted(here.parent.glob("models/*.py")), here.with_name("tracing.py"), here):
        digest.update(source.read_bytes())
    for name, values in network.state_dict().items():
        if not name.startswith("classifier."):
            digest.update(values.cpu().numpy().tobytes())
    return cache_folder() / "networks" / f"{digest.hexdigest()[:32]}.onnx"


def _graph(checkpoint: Checkpoint, network: Network, example: Tensor) -> bytes:
    place = _place(checkpoint, network, example)
    with suppress(OSError):
        os.utime(place)
        return place.read_bytes()
    graph = tracing.traced(_Backbone(network), {"x": example}, ["pooled", "features"], False)
    with suppress(OSError, InputError):  # Without a cache it is only slower to start.
        with replacing(place) as file:
            file.write(graph)
        for old in sorted(place.parent.glob("*.onnx"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
    return graph


def compile_members(checkpoint: Checkpoint) -> list[Compiled]:
    return [
        Compiled(network, _graph(checkpoint, network, example), example)
        for network, example in _examples(checkpoint)
    ]


def forget(checkpoint: Checkpoint) -> None:
    """Its cached files may be damaged."""
    for member in _examples(checkpoint):
        with suppress(OSError):
            _place(checkpoint, *member).unlink()


def trace_aside(checkpoint: Checkpoint, stop: threading.Event) -> bool:
    """Fill the cache from a child process, as tracing holds the interpreter for seconds on end.

    Gives whether it is filled.
    """

    def cached() -> bool:
        return all(_place(checkpoint, *member).exists() for member in _examples(checkpoint))

    if cached():
        return True
    with tempfile.TemporaryDirectory() as folder:
        checkpoint.save(path := Path(folder, "model.safetensors"))
        with module_process(__name__, str(path), stderr=subprocess.DEVNULL) as child:
            while child.poll() is None and not stop.wait(0.05):
                pass
            child.kill()
    return cached() and not stop.is_set()


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.platform != "win32":
        os.nice(10)
    loaded = Checkpoint.load(Path(sys.argv[1]))
    for member in _examples(loaded):
        _graph(loaded, *member)
