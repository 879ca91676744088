"""Code that a file holds only as PTX or IR. The driver compiles it later, so no gate can judge it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sassview.binary.entry import Entry, Kind, Problem
from sassview.errors import InputError
from sassview.model.binary import Binary

_KERNEL = re.compile(rb"\.entry\s")
_ADVICE = "Build it with machine code too, as with -arch=sm_90, or choose functions with -f."


def _alone(binary: Binary) -> Iterator[tuple[Entry, bytes]]:
    """From each fatbin that has no cubin."""
    fatbins = defaultdict[tuple[str, int], list[Entry]](list)
    for unit in binary.units:
        if unit.entry.fatbin:
            fatbins[unit.entry.member, unit.entry.fatbin].append(unit.entry)
    for entries in fatbins.values():
        if not any(each.kind.is_machine_code for each in entries):
            try:
                content = entries[0].unpack() if entries[0].kind is Kind.PTX else None
            except InputError:
                content = None
            if content is None:
                yield entries[0], entries[0].span.read(entries[0].header_size)
            elif _KERNEL.search(content):
                yield entries[0], content


def problems(binary: Binary) -> list[Problem]:
    return [
        Problem(entry.name, f"It is only {entry.kind}, which cannot be checked. {_ADVICE}")
        for entry, _ in _alone(binary)
    ]


def differences(old: Binary, new: Binary) -> list[Problem]:
    """Equal bytes are no difference."""
    before, after = ({content: entry for entry, content in _alone(each)} for each in (old, new))
    differing = [after[each] for each in after if each not in before]
    differing = differing or [before[each] for each in before if each not in after]
    return [
        Problem(entry.name, f"It is only {entry.kind}, which differs and cannot be compared. {_ADVICE}")
        for entry in differing
    ]
