"""The default model's labels, and the finer movements that it is trained on."""

from recognizer.labels import IDLE, OTHER
from train.takes import Movement, Timing

# label, the part that it needs in view, timing, movements. * marks one done with a single limb.
_ROWS: tuple[tuple[str, str | None, Timing, str], ...] = (
    (IDLE, None, "whole", "idle"),
    ("wave", "hands", "arms", "wave*, high wave*"),
    ("wave both hands", "hands", "arms", "wave both hands"),
    ("raise hand", "hands", "arms", "raise hand*"),
    ("clap", "hands", "arms", "clap"),
    ("swipe", "hands", "arms", "swipe left*, swipe right*"),
    ("draw in the air", "hands", "arms", "draw x*, draw tick*, draw triangle*, draw square*"),
    ("draw in the air", "hands", "arms", "draw circle*, draw clockwise*, draw anticlockwise*"),
    ("draw in the air", "hands", "arms", "draw letter*"),
    ("cross arms", "hands", "arms", "cross arms"),
    ("drink", "hands", "arms", "drink*"),
    ("phone call", "hands", "arms", "phone call*"),
    ("punch", "hands", "arms", "punch*, side punch*, boxing"),
    ("throw", "hands", "arms", "throw*, pitch"),
    ("kick", "legs", "legs", "kick*, side kick*"),
    ("jump", "legs", "bounce", "jump"),
    ("jump", "legs", "whole", "hop, skip rope"),
    ("jumping jacks", "legs", "gait", "jumping jacks"),
    ("squat", "legs", "dip", "squat"),
    ("lunge", "legs", "dip", "lunge"),
    ("bend over", "hips", "dip", "bend over, pick up, bow"),
    ("push-up", "hips", "whole", "push-up"),
    ("sit-up", "hips", "whole", "sit-up"),
    ("sit down", "legs", "level", "sit down"),
    ("stand up", "legs", "level", "stand up"),
    ("walk", "legs", "gait", "walk, walk in place"),
    ("run", "legs", "gait", "run in place"),
    ("fall", "hips", "level", "fall"),
    (OTHER, "hands", "arms", "push, pull, catch*, point*, press*, beckon*, arm out*, dress"),
    (OTHER, "hands", "arms", "flap, glide, swim, climb, letter a, letter c, letter m, letter t"),
    (OTHER, "hands", "arms", "letter x, hands on hips, drop, gesture, touch face"),
    (OTHER, "hands", "whole", "pull-up, bench press, strum"),
    (OTHER, "legs", "legs", "lift knee*"),
    (OTHER, None, "whole", "other, lie down, get up"),
)
_OPPOSITES = {"left": "right", "clockwise": "anticlockwise"}
_OPPOSITES |= {b: a for a, b in _OPPOSITES.items()}


def opposite(name: str) -> str:
    return " ".join(_OPPOSITES.get(word, word) for word in name.split())


MOVEMENTS = {
    (name := entry.rstrip("*")): Movement(name, label, part, timing, name != entry, opposite(name))
    for label, part, timing, entries in _ROWS
    for entry in entries.split(", ")
}

HELD = {"raise hand", "cross arms", "phone call", "point", "arm out", "hands on hips"}
"""Movements that are still themselves when frozen at their peak."""
