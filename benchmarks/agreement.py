"""`python -m benchmarks.agreement DIR MODEL...`: the fast path against torch in float32.

Every skeleton file in DIR is scored as one whole clip. Labels play no part.
"""

import sys
from pathlib import Path

import torch

from recognizer import formats
from recognizer.checkpoint import Checkpoint
from recognizer.runtime import Runtime


def main(folder: Path, *models: Path) -> None:
    clips = [entry.read() for entry in formats.entries(folder)]
    print("| network | engine | same top label | largest difference |\n|---|---|---|---|")
    for path in models:
        plain, fast = (Runtime(Checkpoint.load(path)) for _ in range(2))
        fast.members.compile()
        p = plain.description.preprocessing
        points, seen = map(torch.stack, zip(*filter(None, map(p.whole, clips)), strict=True))
        batches = list(zip(points.split(p.batch), seen.split(p.batch), strict=True))
        expected, found = (
            torch.cat([one.run(*b).labels for b in batches]) for one in (plain, fast)
        )
        same = int((found.argmax(1) == expected.argmax(1)).sum())
        name, difference = plain.description.architecture.name, (found - expected).abs().max()
        print(
            f"| `{name}` | {fast.members.engine} | {same} of {len(found)} | {difference:.1g} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
