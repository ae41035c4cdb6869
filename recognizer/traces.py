"""A checkpoint's parts as ONNX, traced once and cached.

The classifier is left out, so a taught model shares its base's files.
`python -m recognizer.traces CHECKPOINT` fills the cache.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from recognizer import tracing
from recognizer.checkpoint import Checkpoint
from recognizer.children import module_process
from recognizer.errors import InputError
from recognizer.files import cache_folder, replacing
from recognizer.front import Front
from recognizer.models import Network
from recognizer.skeleton.features import channels

_KEPT = 24  # files in the cache
_SOURCES = ("models/*.py", "skeleton/*.py", "front.py", "trac*.py")


class _Backbone(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = tracing.frozen(network)
        self.network.classifier = nn.Identity()  # type: ignore[assignment]

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        pooled, features, adaptive, gates = self.network(x)
        return pooled, features, *adaptive, *gates


class Trace(NamedTuple):
    """For one window."""

    module: Callable[[], nn.Module]
    inputs: dict[str, Tensor]
    place: Path

    def graph(self) -> bytes:
        with suppress(OSError):
            os.utime(self.place)
            return self.place.read_bytes()
        graph = tracing.traced(self.module(), self.inputs, [], False)
        with suppress(OSError, InputError):  # Without a cache it is only slower to start.
            with replacing(self.place) as file:
                file.write(graph)
            for old in sorted(self.place.parent.glob("*.onnx"), key=os.path.getmtime)[:-_KEPT]:
                old.unlink()
        return graph


def _place(about: object, weights: dict[str, Tensor]) -> Path:
    """The name also changes with the code that is traced."""
    digest = hashlib.sha256(repr(about).encode())
    for source in sorted(path for kind in _SOURCES for path in Path(__file__).parent.glob(kind)):
        digest.update(source.read_bytes())
    for name, values in weights.items():
        if not name.startswith("classifier."):
            digest.update(values.cpu().numpy().tobytes())
    return cache_folder() / "networks" / f"{digest.hexdigest()[:32]}.onnx"


def traces(checkpoint: Checkpoint) -> list[Trace]:
    """The front's, and then each member's."""
    description, p = checkpoint.description, checkpoint.description.preprocessing
    seen = torch.ones(1, p.people, p.frames, len(p.layout), dtype=torch.bool)
    window = {"points": torch.zeros(*seen.shape, p.dimensions), "seen": seen}
    found = [Trace(partial(Front, description), window, _place((p, description.members), {}))]
    for network, streams in zip(checkpoint.networks, description.members, strict=True):
        x = torch.zeros(*seen.shape, channels(p, streams))
        place = _place((description.architecture, p.layout, x.shape), network.state_dict())
        found.append(Trace(partial(_Backbone, network), {"x": x}, place))
    return found


def forget(checkpoint: Checkpoint) -> None:
    """Its cached files may be damaged."""
    for trace in traces(checkpoint):
        with suppress(OSError):
            trace.place.unlink()


def trace_aside(checkpoint: Checkpoint, stop: threading.Event) -> bool:
    """Fill the cache from a child process, as tracing holds the interpreter for seconds on end.

    Gives whether it is filled.
    """
    places = [trace.place for trace in traces(checkpoint)]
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
    for wanted in traces(Checkpoint.load(Path(sys.argv[1]))):
        wanted.graph()
