"""The x, y and z of a thread, a block or a grid."""

import re

from sassview.errors import SelectionError

Triple = tuple[int, int, int]

_SEPARATOR = re.compile(r"\s*,\s*|\s+")
_TIMES = re.compile(r"(?<=\d)\s*[xX×]\s*(?=\d)")
_NUMBER = re.compile(r"0|[1-9][0-9]{0,9}")  # no leading zero, so that 1,024 is not read as 1 by 24


def _parse(text: str, missing: int) -> Triple | None:
    parts = _SEPARATOR.split(text.strip().strip("()").strip())
    if len(parts) > 3 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    x, y, z = [*map(int, parts), missing, missing][:3]
    return x, y, z


def parse_index(text: str, what: str) -> Triple:
    if (found := _parse(text, 0)) is None:
        raise SelectionError(f"{text[:40]!r} is no {what}. Write one as 7 or 7,1,0.")
    return found


def parse_sizes(text: str) -> Triple | None:
    """From 256, 32,8 or 32 × 8. None for anything else."""
    found = _parse(_TIMES.sub(",", text), 1)
    return found if found and all(found) else None


def index_text(index: Triple) -> str:
    return ",".join(map(str, index))


def sizes_text(sizes: Triple, separator: str = " × ") -> str:
    """Without the trailing sizes of 1."""
    return separator.join(map(str, sizes[: 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1]))
