"""NTU RGB+D 60 and 120: what a clip's name says, and the four splits."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from recognizer import formats
from recognizer.errors import reading
from recognizer.formats.text import read_text
from train.datasets.classes import numbered
from train.datasets.items import Item, role
from train.takes import Role

NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R\d{3}A(\d{3})", re.IGNORECASE)
_LAST_SETUP_OF_60 = 17
_TRAINING_PEOPLE = {1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38}
_TRAINING_PEOPLE |= {45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82}
_TRAINING_PEOPLE |= {83, 84, 85, 86, 89, 91, 92, 93, 94, 95, 97, 98, 100, 103}

ACTIONS = numbered(
    """drink water, eat meal/snack, brushing teeth, brushing hair, drop, pickup, throw,
    sitting down, standing up, clapping, reading, writing, tear up paper, wear jacket,
    take off jacket, wear a shoe, take off a shoe, wear on glasses, take off glasses,
    put on a hat/cap, take off a hat/cap, cheer up, hand waving, kicking something,
    reach into pocket, hopping, jump up, make a phone call, playing with phone/tablet,
    typing on a keyboard, pointing to something, taking a selfie, check time,
    rub two hands together, nod head/bow, shake head, wipe face, salute, put the palms together,
    cross hands in front, sneeze/cough, staggering, falling, touch head, touch chest, touch back,
    touch neck, nausea or vomiting, use a fan, punching/slapping other person,
    kicking other person, pushing other person, pat on back of other person,
    point finger at the other person, hugging other person, giving something to other person,
    touch other person's pocket, handshaking, walking towards each other,
    walking apart from each other, put on headphone, take off headphone, shoot at the basket,
    bounce ball, tennis bat swing, juggling table tennis balls, hush, flick hair, thumb up,
    thumb down, make ok sign, make victory sign, staple book, counting money, cutting nails,
    cutting paper, snapping fingers, open bottle, sniff, squat down, toss a coin, fold paper,
    ball up paper, play magic cube, apply cream on face, apply cream on hand back, put on bag,
    take off bag, put something into a bag, take something out of a bag, open a box,
    move heavy objects, shake fist, throw up cap/hat, hands up, cross arms, arm circles,
    arm swings, running on the spot, butt kicks, cross toe touch, side kick, yawn,
    stretch oneself, blow nose, hit other person with something, wield knife towards other person,
    knock over other person, grab other person's stuff, shoot at other person with a gun,
    step on foot, high-five, cheers and drink, carry something with other person,
    take a photo of other person, follow other person, whisper in other person's ear,
    exchange things with other person, support somebody with hand, finger-guessing game"""
)


def roles(setup: int, camera: int, person: int) -> dict[str, Role]:
    by_person = role(person in _TRAINING_PEOPLE)
    of_60 = {"xsub60": by_person, "xview": role(camera != 1)} if setup <= _LAST_SETUP_OF_60 else {}
    return of_60 | {"xsub120": by_person, "xset": role(setup % 2 == 0)}


def items(files: Sequence[Path]) -> Iterator[Item]:
    """Clips on the official missing-skeleton lists are left out, where those are in the folder."""
    done = set()
    for path in (path for path in files if path.suffix.lower() == ".txt"):
        with reading(path):
            done |= {found[0].upper() for found in NAME.finditer(read_text(path))}
    for path in files:
        if (found := NAME.fullmatch(path.stem)) and found[0].upper() not in done:
            done.add(found[0].upper())
            setup, camera, person, action = map(int, found.groups())
            label, splits = ACTIONS.get(str(action), str(action)), roles(setup, camera, person)
            yield Item(path.name, label, action, str(person), splits, partial(formats.load, path))
