"""Who trains, who validates and who tests. Everybody who is not listed here trains."""

from train.takes import Role

_UTD_MHAD = "7", "2 4 6 8"

# set: (validation people, test people). * is everybody.
SPLITS: dict[str, tuple[str, str]] = {
    "utd_mhad": _UTD_MHAD,
    "utd_mhad_video": _UTD_MHAD,
    "kard": ("8", "9 10"),
    "msr_action3d": ("8", "9 10"),
    "nw_ucla": ("8", "9 10"),
    "utkinect": ("7", "8 9 10"),
    "precog": ("9", "10 11 12"),
    "kinder_gator": ("921 474", "970 976 644 723"),  # as many adults as children
    "penn_action": ("validate", "test"),  # It names no people: its own split, and 1 take in 8.
    "desk": ("dim3ns10n", "shreehar"),
    "desk_streams": ("", ""),
    "upfall": ("", ""),
    "gmdcsa24": ("", "*"),
    "intel_signs": ("", "*"),
    "squat_videos": ("", "*"),
}


def role_of(source: str, person: str) -> Role:
    validate, test = (people.split() for people in SPLITS[source])
    if person in test or "*" in test:
        return "test"
    return "validate" if person in validate else "train"
