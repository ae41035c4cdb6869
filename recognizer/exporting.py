"""A whole checkpoint as one ONNX file: windows of joints in, label scores out."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from recognizer import tracing
from recognizer.checkpoint import Checkpoint
from recognizer.compiled import openvino
from recognizer.errors import reading
from recognizer.files import replacing
from recognizer.runtime import Runtime
from recognizer.skeleton.body import standard_body
from recognizer.skeleton.window import Preprocessing

_TOLERANCE = 1e-3  # in any score


class _Scorer(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        networks = list(map(tracing.frozen, checkpoint.networks))
        self.networks = nn.ModuleList(networks)
        self._runtime = Runtime(replace(checkpoint, networks=networks))

    def forward(self, points: Tensor, seen: Tensor) -> Tensor:
        return self._runtime.run(points, seen).labels


def _windows(p: Preprocessing, count: int) -> dict[str, Tensor]:
    """Shaking bodies with a few joints missing."""
    dice, shape = torch.Generator().manual_seed(count), (count, p.people, p.frames, len(p.layout))
    body = standard_body(p.layout)[0][:, : p.dimensions]
    points = body + 0.05 * torch.randn(*shape, p.dimensions, generator=dice)
    return {"points": points, "seen": torch.rand(shape, generator=dice) > 0.1}


def export(checkpoint: Checkpoint, path: Path) -> float:
    """Gives the largest difference from torch's scores, on windows that it was not traced with."""
    description = checkpoint.description
    traced, checked = (_windows(description.preprocessing, count) for count in (2, 3))
    with reading(path):
        expected = Runtime(checkpoint).run(**checked).labels.numpy()
        model = onnx.load_from_string(tracing.traced(_Scorer(checkpoint), traced, ["scores"], True))
        about = {"labels": description.labels, "preprocessing": asdict(description.preprocessing)}
        onnx.helper.set_model_props(model, {name: json.dumps(v) for name, v in about.items()})
        core, content = openvino().Core(), model.SerializeToString()
        run = core.compile_model(
            core.read_model(content), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
        )
        found = run({name: values.numpy() for name, values in checked.items()})["scores"]
        if not (difference := float(np.abs(found - expected).max())) <= _TOLERANCE:
            raise ValueError(f"not written, as its scores differ from torch's by {difference:.2g}")
    with replacing(path) as file:
        file.write(content)
    return difference
