"""Messages for whoever is watching the run."""

import os
import sys

from tqdm import tqdm


def say(message: str) -> None:
    """To stderr, above any progress bar. Under torchrun, only the first process speaks."""
    if os.environ.get("RANK", "0") == "0":
        tqdm.write(message, sys.stderr)
