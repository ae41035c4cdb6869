"""A checkpoint's networks on a device, by the fastest way that is ready."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from copy import deepcopy
from dataclasses import replace

import torch
from torch import Tensor

from recognizer import compiled, traces
from recognizer.checkpoint import Checkpoint
from recognizer.errors import InputError
from recognizer.front import Front
from recognizer.models import Network, Output

_WORTH = 0.5  # seconds of work in torch; a run that ends sooner would only be slowed by compiling
_log = logging.getLogger(__name__)


class Members:
    """On CUDA they run in half precision. On the CPU, torch runs them until they are compiled."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self.device = device
        self.notify: Callable[[str], object] = _log.warning  # called on any thread
        self._spent, self._wanted = 0.0, False
        self._stop = threading.Event()
        self._compiler = threading.Thread(target=self._compile_aside, name="compiler")
        self._lock = threading.Lock()
        networks = checkpoint.networks
        if device.type != "cpu":  # These stay behind, for when the GPU fails.
            networks = [deepcopy(network).cpu() for network in networks]
        self.checkpoint = replace(checkpoint, networks=[network.eval() for network in networks])
        self.front: Callable[[Tensor, Tensor], Sequence[Tensor]] = Front(checkpoint.description)
        self._on_cpu: Sequence[Callable[[Tensor], Output]] = networks
        self._on_gpu: list[Network] = []

    def __call__(self, inputs: Sequence[Tensor]) -> list[Output]:
        """Each member's input from `front`, on the CPU. The logits come back there."""
        if self.device.type != "cpu":
            try:
                return self._run_on_gpu(inputs)
            except RuntimeError as error:  # Running out of memory is one.
                name, cause = self.device.type.upper(), str(error).partition("\n")[0][:200]
                self.device, self._on_gpu = torch.device("cpu"), []
                self.notify(f"{name} failed, so the CPU has taken over: {cause}")
        began = time.perf_counter()
        outputs = [member(x) for member, x in zip(self._on_cpu, inputs, strict=True)]
        self._spent += time.perf_counter() - began
        if self._wanted and self._spent > _WORTH:
            with self._lock:
                if self._wanted:
                    self._wanted = False
                    self._compiler.start()
        return outputs

    @property
    def engine(self) -> str:
        first = self._on_cpu[0]
        return f"OpenVINO {first.precision}" if isinstance(first, compiled.Compiled) else "torch"

    def compile(self) -> None:
        """Now, so that every window is scored in the same way."""
        if self.device.type == "cpu":
            try:
                self.front, self._on_cpu = compiled.compile_parts(self.checkpoint)
            except Exception as error:
                traces.forget(self.checkpoint)
                cause = " ".join(str(error).split())[:200]
                self.notify(f"The network could not be compiled, so it runs more slowly: {cause}")

    def compile_when_busy(self) -> None:
        """In the background, once there has been enough work to repay it. Needs `close`."""
        self._wanted = True

    @property
    def compiling(self) -> bool:
        return self._compiler.is_alive()

    def stop(self) -> None:
        """Give up compiling. It returns at once."""
        with self._lock:
            self._wanted = False
        self._stop.set()

    def close(self) -> None:
        """Also frees what was compiled, which takes a tenth of a second. Torch still runs them."""
        self.stop()
        if self.compiling:
            self._compiler.join()
        self.front, self._on_cpu = Front(self.checkpoint.description), self.checkpoint.networks

    def _compile_aside(self) -> None:
        with suppress(OSError, InputError):  # as with a full disk; torch goes on
            if traces.trace_aside(self.checkpoint, self._stop):
                self.compile()

    def _run_on_gpu(self, inputs: Sequence[Tensor]) -> list[Output]:
        device, networks = self.device, self.checkpoint.networks
        self._on_gpu = self._on_gpu or [deepcopy(one).to(device) for one in networks]
        with torch.autocast(device.type, torch.float16) if device.type == "cuda" else nullcontext():
            outputs = [one(x.to(device)) for one, x in zip(self._on_gpu, inputs, strict=True)]
        outputs = [output._replace(logits=output.logits.float().cpu()) for output in outputs]
        if not all(output.logits.isfinite().all() for output in outputs):
            raise RuntimeError("its scores are not numbers")
        return outputs
