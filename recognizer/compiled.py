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
        model = core.read_model(graph)
        if halved:  # For float32 outputs, it would also run the last blocks' sums in float32.
            ends = openvino().preprocess.PrePostProcessor(model)
            for output in range(len(model.outputs)):
                ends.output(output).tensor().set_element_type(openvino().Type.bf16)
            model = ends.build()
        self._alone, self._together = (_Lanes(core, model, halved, n) for n in (1, _LANES))
        self._classifier = network.classifier
        self._graphs = sum(output.get_partial_shape().rank == 5 for output in model.outputs[2:])

    def __call__(self, x: Tensor) -> Output:
        lanes = self._alone if len(x) == 1 else self._together
        pooled, features, *attention = lanes.run(np.ascontiguousarray(x.numpy()))
        graphs, gates = attention[: self._graphs], attention[self._graphs :]
        return Output(self._classifier(pooled), features, graphs, gates)


class _Lanes:
    """Threads that each take one window at a time. A lone lane is the caller's own thread, and is
    a seventh quicker for it on a small network."""

    def __init__(self, core: Any, model: Any, halved: bool, count: int) -> None:
        settings = {
            "NUM_STREAMS": count,
            "INFERENCE_NUM_THREADS": count,
            "INFERENCE_PRECISION_HINT": "bf16" if halved else "f32",
            "ENABLE_CPU_PINNING": False,
        }
        self._model = core.compile_model(model, "CPU", settings)
        self._count, self._halved = count, halved
        self._idle: deque[Any] = deque()

    def run(self, windows: Floats) -> list[Tensor]:
        requests = [self._request() for _ in range(min(self._count, len(windows)))]
        if len(windows) == 1:
            found = list(requests[0].infer(windows, share_inputs=True).values())
        else:
            rows = []
            for i in range(len(windows) + len(requests)):
                request = requests[i % len(requests)]
                if i >= len(requests):
                    request.wait()
                    rows.append([tensor.data.copy() for tensor in request.output_tensors])
                if i < len(windows):
                    request.start_async(windows[i : i + 1], share_inputs=True)
            found = list(map(np.concatenate, zip(*rows, strict=True)))
        self._idle += requests
        tensors = map(torch.from_numpy, found)  # NumPy has no bfloat16, and only carries its bits.
        return [one.view(torch.bfloat16).float() if self._halved else one for one in tensors]

    def _request(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._model.create_infer_request()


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

    places = [_place(checkpoint, *member) for member in _examples(checkpoint)]
    if all(map(Path.exists, places)):
        return True
    with tempfile.TemporaryDirectory() as folder:
        checkpoint.save(path := Path(folder, "model.safetensors"))
        with module_process(__name__, str(path), stderr=subprocess.DEVNULL) as child:
            while child.poll() is None and not stop.wait(0.05):
                pass
            child.kill()
    return all(map(Path.exists, places)) and not stop.is_set()


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.platform != "win32":
        os.nice(10)
    loaded = Checkpoint.load(Path(sys.argv[1]))
    for member in _examples(loaded):
        _graph(loaded, *member)
