"""A whole run: from takes to a checkpoint."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import torch

from recognizer.checkpoint import Checkpoint, Description
from recognizer.device import Choice
from recognizer.errors import InputError
from recognizer.labels import NOT_ACTIONS
from recognizer.models import Architecture
from recognizer.runtime import Runtime
from recognizer.skeleton.window import Preprocessing
from train import finish
from train.bank import Bank
from train.batches import Batches
from train.body import BODY
from train.datasets.reshoot import reshot_takes
from train.examples import classes_of
from train.loop import Schedule, fit, run
from train.report import say
from train.synthesis.extras import extra_takes
from train.takes import Take

MODEL_FILE = "model.safetensors"
SCHEDULES = {
    "generated": Schedule(epochs=3, steps=50, batch=32),
    "folders": Schedule(epochs=8),
    "utd_mhad": Schedule(epochs=25),
    "everyday": Schedule(epochs=110),
}
_VALIDATION_BATCHES = 8


def train(
    dataset: str,
    takes: list[Take],
    held_out: list[Take],
    architecture: Architecture,
    schedule: Schedule,
    choice: Choice,
    out: Path,
) -> Path:
    """Write `out`/model.safetensors. `held_out` is only watched, and sets the temperature."""
    if dataset == "everyday":
        takes = [*takes, *reshot_takes(takes), *extra_takes(takes)]
    preprocessing = Preprocessing(BODY)
    bank = Bank(takes, preprocessing) if takes else None
    if bank is None or len(set((classes := classes_of(bank.examples)).values())) < 2:
        raise InputError("training needs usable clips of at least two labels")
    movements = {example.movement for example in bank.examples}
    description = Description(
        architecture,
        preprocessing,
        classes,
        needs=dict(
            sorted((m.label, m.part) for m in movements if m.part and m.label not in NOT_ACTIONS)
        ),
        training={
            "dataset": dataset,
            "recipe": "camera",
            "takes": dict(Counter(take.source for take in takes)),
            **asdict(schedule),
        },
    )
    say(
        f"Training {architecture.name} on {dataset} with the camera recipe, on {choice}: "
        f"{len(takes)} takes, {len(description.labels)} labels, layout {BODY.name}."
    )
    if held_out:
        say(f"{len(held_out)} takes by other people validate.")
    else:
        say("Nobody is held out, so there is no validation and the scores are not calibrated.")

    torch.manual_seed(schedule.seed)
    network = description.build()[0].to(choice.device)
    batches, fixed = Batches(bank, list(classes), choice.device), []
    if held_out:
        source = Batches(Bank(held_out, preprocessing), list(classes), choice.device)
        fixed = [source.draw(128) for _ in range(_VALIDATION_BATCHES)]
    membership = description.membership().to(choice.device)

    @torch.no_grad()
    def validate() -> str:
        if not any(len(batch.targets) for batch in fixed):
            return ""
        logits = torch.cat([run(network, description, batch).logits for batch in fixed]).float()
        truths = membership[torch.cat([batch.targets for batch in fixed])].argmax(-1)
        right = (logits.softmax(-1) @ membership).argmax(-1) == truths
        return f", validation windows {right.float().mean():.1%}"

    progress = out / "progress.pt"
    fit(network, description, batches, schedule, validate, progress)
    draft = Checkpoint(description, [network.eval()])
    temperature = finish.temperature(Runtime(draft, choice.device), held_out)
    torch.manual_seed(schedule.seed)
    statistics = finish.feature_statistics(draft, batches)
    Checkpoint(replace(description, temperature=temperature), [network], statistics).save(
        out / MODEL_FILE
    )
    progress.unlink()
    return out / MODEL_FILE
