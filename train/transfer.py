"""Fine-tuning: starting from another checkpoint's weights."""

import torch

from recognizer.checkpoint import Checkpoint
from recognizer.errors import InputError
from train.messages import say


@torch.no_grad()
def transfer(start: Checkpoint, model: Checkpoint) -> None:
    """Copy every tensor that has the same name and shape, and the classes of the same name.

    What belongs to single joints is only copied to the same layout.
    """
    old, new = start.description, model.description
    same_joints = old.preprocessing.layout.joints == new.preprocessing.layout.joints
    row_of = {name: row for row, name in enumerate(old.classes)}
    rows = {row: row_of[name] for row, name in enumerate(new.classes) if name in row_of}
    copied = total = 0
    for network, streams in zip(model.networks, new.members, strict=True):
        source = start.networks[old.members.index(streams) if streams in old.members else 0]
        given = source.state_dict()
        for name, weight in network.state_dict().items():
            total += weight.numel()
            by_joint = name.startswith(("norm.", "gvfe.")) or name.endswith((".learned", ".mask"))
            if name not in given or (by_joint and not same_joints):
                continue
            if name.startswith("classifier.") and given[name].shape[1:] == weight.shape[1:]:
                weight[list(rows)] = given[name][list(rows.values())].to(weight)
            elif given[name].shape == weight.shape:
                copied += weight.copy_(given[name]).numel()
    if copied < total / 10:
        raise InputError(
            f"--init: its {old.architecture.name} has too little in common with this one"
        )
    say(f"{copied / total:.0%} of the weights and {len(rows)} classes start from the checkpoint.")
