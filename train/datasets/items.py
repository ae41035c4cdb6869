"""One labelled clip of a set, not yet read."""

from collections.abc import Callable
from typing import NamedTuple

from recognizer.skeleton.clip import Clip
from train.takes import Role


class Item(NamedTuple):
    name: str
    label: str
    number: int  # its class's place in the set's own order
    person: str  # empty where the set doesn't say
    roles: dict[str, Role]  # train or test, in each split that uses it
    read: Callable[[], Clip]
    # Known once it is in the cache:
    digest: str = ""
    seconds: float = 0.0
    people: int = 1


def role(trains: bool) -> Role:
    return "train" if trains else "test"
