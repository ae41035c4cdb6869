"""An analysis as text, JSON or CSV."""

import csv
import io
import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from recognizer.files import replacing
from recognizer.segments import Analysis, Segment

_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # what a spreadsheet would take for the start of one


def rounded(segment: Segment) -> dict[str, Any]:
    return {k: round(v, 3) if isinstance(v, float) else v for k, v in asdict(segment).items()}


def as_json(about: dict[str, Any], result: Analysis) -> str:
    top5 = [{"label": label, "score": round(score, 4)} for label, score in result.top5]
    segments = [rounded(segment) for segment in result.segments]
    found = {"duration": round(result.duration, 3), "top5": top5, "segments": segments}
    return json.dumps(about | found)


def as_text(name: str, result: Analysis) -> str:
    top5 = ", ".join(f"{label} {score:.0%}" for label, score in result.top5) or "no person"
    several = any(segment.person for segment in result.segments)
    lines = [f"{name} ({result.duration:.1f} s): {top5}"]
    lines += [
        f"  {s.start:6.1f} to {s.end:6.1f} s  {s.label} {s.score:.0%}"
        + f"  (person {s.person})" * several
        for s in result.segments
    ]
    return "\n".join(lines)


def as_csv(result: Analysis) -> str:
    writer = csv.DictWriter(text := io.StringIO(), [field.name for field in fields(Segment)])
    writer.writeheader()
    for segment in result.segments:
        label = "'" * segment.label.lstrip().startswith(_FORMULA) + segment.label
        writer.writerow(rounded(segment) | {"label": label})
    return text.getvalue()


def save(name: str, result: Analysis, path: Path) -> None:
    """JSON or CSV, by the ending. The byte-order mark tells a spreadsheet that it is UTF-8."""
    with replacing(path) as file:
        if path.suffix.lower() == ".json":
            file.write(as_json({"source": name}, result).encode() + b"\n")
        else:
            file.write(as_csv(result).encode("utf-8-sig"))
