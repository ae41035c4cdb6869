"""`python -m train`."""

import argparse
import json
from dataclasses import replace
from itertools import count
from pathlib import Path

from recognizer.checkpoint import Checkpoint
from recognizer.device import choose_device
from recognizer.errors import InputError, reading
from recognizer.models import NETWORKS, Network
from recognizer.options import add_device, positive, run_command
from recognizer.runtime import Runtime
from recognizer.skeleton.layouts import NTU25
from train.datasets.catalogue import Dataset
from train.evaluation.results import accuracy, recognise
from train.evaluation.scorecard import Scorecard
from train.report import say
from train.synthesis.scripted import generated_takes
from train.training import MODEL_FILE, SCHEDULES, train


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m train", description="Train an action model.")
    parser.set_defaults(command=_train)
    _add_data(parser, required=False)
    parser.add_argument("--model", choices=NETWORKS, default="ee-gcn-lite")
    parser.add_argument("--recipe", choices=["camera"], default="camera")
    parser.add_argument("--epochs", type=positive(int), help="default: by the kind of data")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    commands = parser.add_subparsers(title="other commands")

    evaluate = commands.add_parser("eval", help="measure checkpoints on held-out people")
    evaluate.set_defaults(command=_evaluate)
    evaluate.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    _add_data(evaluate, required=True)
    evaluate.add_argument("--split", choices=["test", "validate"], default="test")
    evaluate.add_argument("--json", action="store_true")

    models = commands.add_parser("models", help="list the networks, with parameters for NTU-60")
    models.set_defaults(command=_models)
    models.add_argument("--json", action="store_true")
    return parser


def _add_data(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        required=required,
        help="public sets, or <label>/<clips>",
    )
    parser.add_argument(
        "--dataset", choices=["everyday", "utd_mhad", "folders"], help="default: by the files"
    )
    add_device(parser)


def _train(options: argparse.Namespace) -> None:
    if options.dataset and not options.data:
        raise InputError("--dataset needs --data, the folder that holds it")
    choice = choose_device(options.device)
    dataset = Dataset(options.data, options.dataset) if options.data else None
    name = dataset.name if dataset else "generated"
    fresh = (Path("runs", f"{name}-{n}") for n in count(1))
    out = options.out or next(path for path in fresh if not (path / MODEL_FILE).exists())
    if (out / MODEL_FILE).exists():
        raise InputError(f"{out / MODEL_FILE}: already there; choose another --out")
    with reading(out):
        out.mkdir(parents=True, exist_ok=True)
    if dataset is None:
        say("No --data: training on generated motions. They are synthetic: a trial only.")
    takes = dataset.takes if dataset else generated_takes
    schedule = SCHEDULES[name]
    schedule = replace(schedule, epochs=options.epochs or schedule.epochs, seed=options.seed)
    network = NETWORKS[options.model]
    print(train(name, takes("train"), takes("validate"), network, schedule, choice, out))


def _evaluate(options: argparse.Namespace) -> None:
    device = choose_device(options.device).device
    runtimes = [Runtime(Checkpoint.load(path), device) for path in options.models]
    dataset = Dataset(options.data, options.dataset)
    takes = dataset.takes(options.split)
    if not any(take.label for take in takes):
        raise InputError(f"{options.data}: no labelled clips in the {options.split} split")
    for path, runtime in zip(options.models, runtimes, strict=True):
        if unknown := sorted({take.label for take in takes if take.label} - set(runtime.labels)):
            say(f"{path} lacks these labels, so their clips count as wrong: {', '.join(unknown)}")
        with reading(path):
            card = Scorecard(runtime, takes) if dataset.name == "everyday" else None
            figures = accuracy(card.trimmed if card else recognise(runtime, takes))
        if options.json:
            rows = {"targets": [row._asdict() for row in card.rows()]} if card else {}
            print(json.dumps({"model": str(path), **figures, **rows}))
        else:
            print("{}: top-1 {top1:.1%}, top-5 {top5:.1%}, {clips} clips".format(path, **figures))
            if card:
                print("\n" + card.markdown())


def _models(options: argparse.Namespace) -> None:
    sizes = {
        name: sum(weight.numel() for weight in Network(row, NTU25, 3, 60, 2).parameters())
        for name, row in NETWORKS.items()
    }
    lines = (f"{name:12} {size:>10,}" for name, size in sizes.items())
    print(json.dumps(sizes) if options.json else "\n".join(lines))


def main(arguments: list[str] | None = None) -> int:
    return run_command(_parser().parse_args(arguments))
