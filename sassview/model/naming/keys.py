"""How stored names are keyed: by offsets and register names, which no later release numbers anew."""

import hashlib
import re

from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import WHOLE, Kind, Subject
from sassview.sass import registers
from sassview.sass.listing import Listing

_OFFSET = "0x[0-9a-f]{1,16}"
_PARAMETER = re.compile(r"parameter ([0-9]{1,5})(?:\+([0-9]{1,5}))?")
_IN_CODE = re.compile(rf"(\w+) ({_OFFSET})(?: (\w+))?")


def digest_of(listing: Listing) -> str:
    """Names a function by its code, so that its notes follow it into a renamed or relinked file.

    Stored notes depend on this staying as it is.
    """
    content = listing.code or "\n".join(instruction.text for instruction in listing.instructions).encode()
    return hashlib.sha256(b"sm_%d\n" % listing.sm + content).hexdigest()[:40]


def key_of(listing: Listing, subject: Subject) -> str:
    """`value 0x120 R4`, `parameter 2+8`, `loop 0x200` or `region 0x200 0x3f0`."""
    kind, at, part = subject
    if kind is Kind.PARAMETER:
        return f"{kind} {at}" if part == WHOLE else f"{kind} {at}+{part}"
    start = f"{kind} {listing.addresses[at] - listing.base:#x}"
    if kind is Kind.REGION:
        return f"{start} {listing.addresses[part] - listing.base:#x}"
    return f"{start} {registers.NAMES[part]}" if kind in (Kind.VALUE, Kind.INPUT) else start


def value_at(analysis: Analysis, row: int, bit: int, *, source: bool = False) -> Subject:
    """The variable that the register holds after the row, or with `source` before it."""
    variable = analysis.dataflow.before(row, bit) if source else analysis.dataflow.after(row, bit)
    return Subject(Kind.VALUE if variable.writes else Kind.INPUT, variable.first, bit)


def subject_of(analysis: Analysis, key: str) -> Subject | None:
    """None if the function has no such thing. Any write of a variable stands for all of it."""
    listing, used = analysis.listing, analysis.section.resources
    if match := _PARAMETER.fullmatch(key):
        number, within = int(match[1]), int(match[2] or WHOLE)
        fits = used and number < len(used.parameters) and within < used.parameters[number].size
        return Subject(Kind.PARAMETER, number, within) if fits else None
    match = _IN_CODE.fullmatch(key)
    if match is None or (row := listing.row_at(listing.base + int(match[2], 16))) is None:
        return None
    kind, part = match[1], match[3] or ""
    if kind in (Kind.VALUE, Kind.INPUT) and part in registers.BIT_OF:
        return value_at(analysis, row, registers.BIT_OF[part], source=kind == Kind.INPUT)
    if kind in (Kind.LABEL, Kind.LOOP) and not part:
        return Subject(Kind(kind), row)
    if kind == Kind.REGION and re.fullmatch(_OFFSET, part):
        last = listing.row_at(listing.base + int(part, 16))
        return None if last is None or last < row else Subject(Kind.REGION, row, last)
    return None
