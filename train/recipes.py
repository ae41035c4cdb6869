"""The ways to train, as rows of one table."""

from dataclasses import dataclass, replace
from typing import Literal

from recognizer.skeleton.window import Fit, Normalisation
from train.variation import Variation


@dataclass(frozen=True)
class Recipe:
    name: str
    summary: str
    model: str = "ee-gcn-lite"
    streams: str = "fused"
    # What the network is shown
    fit: Fit = "stretched"
    frames: int = 32
    normalisation: Normalisation = "neck"
    variation: Variation | None = None
    for_cameras: bool = False
    # How it learns
    optimizer: Literal["muon", "sgd"] = "muon"
    epochs: int = 60
    steps: int = 0  # an epoch's batches, where windows are drawn at random
    batch: int = 32  # over all processes
    accumulate: int = 1  # batches to an update
    rate: float = 1e-2
    drops: tuple[int, ...] = ()  # epochs after which the rate falls to a tenth
    decay: float = 0.05
    smoothing: float = 0.1
    evidence: float = 0.0  # the weight of the loss on where the evidence lies
    mixed_precision: bool = True
    seed: int = 0

    def rate_at(self, epoch: int, step: int, steps: int) -> float:
        """Without drops: a short warm-up, then a straight line down to zero."""
        if self.drops:
            return self.rate * 0.1 ** sum(epoch >= drop for drop in self.drops)
        done, total = epoch * steps + step, self.epochs * steps
        return self.rate * min((done + 1) / min(50, total / 5), 1 - done / total)

    def lasting(self, epochs: int) -> "Recipe":
        """The same course in more or fewer epochs."""
        drops = tuple(max(1, round(drop * epochs / self.epochs)) for drop in self.drops)
        return replace(self, epochs=epochs, drops=drops)


_VARIED = Variation(crop=0.15, yaw=30, tilt=12, stretch=0.15, bones=0.15, offset=0.01)
_PAPER = Recipe(
    "ee-gcn-paper",
    "the EE-GCN paper's; for that sensor only",
    model="ee-gcn",
    streams="joint",
    fit="looped",
    frames=300,
    normalisation="ntu",
    optimizer="sgd",
    epochs=70,
    batch=36,
    accumulate=2,
    rate=0.3,
    drops=(30, 45, 55),
    decay=1e-4,
    smoothing=0.0,
)

RECIPES = {
    row.name: row
    for row in (
        Recipe(
            "camera",
            "2D, through virtual cameras, on live windows; for webcams",
            fit="sliding",
            frames=24,
            for_cameras=True,
            epochs=25,
            steps=100,
            batch=64,
            smoothing=0.02,
            evidence=0.1,
        ),
        Recipe(
            "camera-3d",
            "3D on the NTU graph, with MediaPipe's errors; for webcams that see the whole body",
            normalisation="hips",
            variation=Variation(
                crop=0.2,
                yaw=20,
                tilt=10,
                stretch=0.2,
                bones=0.2,
                offset=0.025,
                jitter=0.01,
                depth=2.5,
                lost=0.05,
                mirror=0.5,
                guessed=0.8,
            ),
            for_cameras=True,
        ),
        Recipe(
            "benchmark",
            "the best found for a set's own test; for that sensor only",
            streams="fused,joint+joint-motion,bone+bone-motion",
            variation=_VARIED,
        ),
        Recipe(
            "quick",
            "a short run of one network, to compare networks; for that sensor only",
            variation=_VARIED,
            epochs=10,
            frames=24,
        ),
        _PAPER,
        replace(
            _PAPER,
            name="gvfe-paper",
            summary="the GVFE and DH-TCN paper's; for that sensor only",
            model="gvfe-st-gcn-dh",
            epochs=80,
            batch=64,
            accumulate=1,
            rate=0.01,
            drops=(10, 50),
        ),
    )
}

# What a recipe does differently on one set.
BY_SET: dict[tuple[str, str], dict[str, object]] = {
    ("camera", "generated"): {"epochs": 3, "steps": 50, "batch": 32},
    ("camera", "folders"): {"epochs": 8},
    ("camera", "everyday"): {"epochs": 110},
    ("benchmark", "nw_ucla"): {
        "epochs": 50,
        "variation": replace(_VARIED, yaw=60, tilt=25, mirror=0.5),
    },
    ("benchmark", "utd_mhad"): {
        "variation": replace(_VARIED, crop=0.1, yaw=15, tilt=6, stretch=0.1, bones=0.1)
    },
    ("benchmark", "penn_action"): {"epochs": 20, "variation": replace(_VARIED, mirror=0.5)},
    ("ee-gcn-paper", "ntu120"): {"epochs": 75, "drops": (30, 50, 65)},
    ("ee-gcn-paper", "kinetics"): {"epochs": 80, "drops": (45, 60, 70), "batch": 108},
}


def recipe_for(name: str, dataset: str) -> Recipe:
    return replace(RECIPES[name], **BY_SET.get((name, dataset), {}))  # type: ignore[arg-type]
