"""The report's pictures, as PNG."""

import io
import warnings
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from train.evaluation.answers import Answers

_MOST_NAMES = 120


def _png(figure: Figure) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # A label may have letters that the font lacks.
        figure.savefig(file := io.BytesIO(), format="png", bbox_inches="tight")
    return file.getvalue()


def curves(history: list[dict[str, Any]]) -> bytes:
    figure = Figure((11, 3.6))
    loss, accuracy = figure.subplots(1, 2)
    rows = [row for row in history if row["stage"] == "labels"]
    for member, group in groupby(rows, key=lambda row: row["member"]):
        epochs, colour = list(group), f"C{member}"
        for axes, key, style, name in (
            (loss, "loss", ".-", f"member {member + 1}"),
            (accuracy, "accuracy", ".-", "training"),
            (accuracy, "validation", "x--", "validation"),
        ):
            if key in epochs[0]:
                x, y = ([row[column] for row in epochs] for column in ("epoch", key))
                axes.plot(
                    x, y, style, color=colour, label=name if axes is loss or not member else ""
                )
    for axes, title in ((loss, "training loss"), (accuracy, "accuracy")):
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()
    return _png(figure)


def confusion(answers: Answers) -> bytes:
    """A row is a true class, and its cells are shares of that class's clips."""
    truths = {label: i for i, label in enumerate(answers.per_class())}
    counts = np.zeros((len(truths), len(answers.labels)))
    for row in answers.rows:
        counts[truths[row.truth], row.scores.argmax()] += row.scores.any()
    side = 3 + 0.17 * min(len(answers.labels), _MOST_NAMES)
    figure = Figure((side, side))
    axes = figure.subplots()
    axes.imshow(counts / counts.sum(1, keepdims=True).clip(min=1), cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="answer", ylabel="truth")
    if len(answers.labels) <= _MOST_NAMES:
        text: dict[str, Any] = {"parse_math": False, "size": 8}
        axes.set_xticks(range(len(answers.labels)), answers.labels, rotation=90, **text)
        axes.set_yticks(range(len(truths)), list(truths), **text)
        for y, x in np.argwhere(counts):
            colour = "white" if counts[y, x] > counts[y].sum() / 2 else "black"
            axes.text(x, y, f"{counts[y, x]:.0f}", color=colour, ha="center", va="center", size=6)
    return _png(figure)
