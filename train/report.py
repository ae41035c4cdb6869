"""Messages for whoever is watching the run."""

import sys

from tqdm import tqdm


def say(message: str) -> None:
    """To stderr, above any progress bar."""
    tqdm.write(message, sys.stderr)
