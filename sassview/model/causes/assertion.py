"""A failed assertion or a trap: its message, and the condition that led there."""

import re
from collections.abc import Sequence

from sassview.analysis.crash import terms
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.analysis.flow import conditions
from sassview.binary import names
from sassview.model.causes import in_common, spelling
from sassview.model.causes.evidence import Evidence
from sassview.model.references import data
from sassview.sass.instruction import Flow
from sassview.sass.semantics.tree import Op

_MESSAGE, _FILE, _LINE = 4, 6, 8  # the registers of __assertfail's arguments
_SAID = re.compile(r"Assertion `(.*)` failed")
_FIX = (
    "Mend the value that makes the condition false. Most often that is an input, such as an index or a size."
)
_VALUES = Role.LOADED, Role.PARAMETER, Role.UNKNOWN, Role.CHOICE, Role.INDEX
_LONGEST, _MOST_TEXTS, _MOST_VALUES = 200, 3, 5


def from_message(said: Sequence[str]) -> Cause | None:
    """Without the code."""
    found = next(filter(None, map(_SAID.search, said)), None)
    text = found and names.printable(names.clipped(found[1], _LONGEST))
    return Cause(Kind.ASSERTION, f"The assertion `{text}` failed.", _FIX) if text else None


def _texts(evidence: Evidence, bit: int) -> list[str]:
    """Several where the compiler has merged the calls of assertions, or a light dump has lost which it is."""
    term, found = evidence.terms.register(evidence.row, bit, 2), list[str]()
    for each in (
        each
        for each in term.within()
        if each.role is Role.VARIABLE and each.bits == 64 and not each.is_pointer
    ):
        found += [each.name] if each.name else data.strings_of_size(evidence.analysis, each.extent)
    own = [names.clipped(each, _LONGEST) for each in dict.fromkeys(found)]
    return [] if own[_MOST_TEXTS:] else own


def _deciding(term: Term, reading: Reading, wanted: int = 1) -> Term:
    """The part of a test that has decided it, as it holds."""
    if term.does(Op.NOT):
        return _deciding(term.args[0], reading, 1 - wanted)
    if term.bits == 1 and term.does(Op.OR if wanted else Op.AND):
        open_parts = [each for each in term.args if reading.number(each) != 1 - wanted]
        sure = [each for each in open_parts if reading.number(each) == wanted]
        if sure or len(open_parts) == 1:
            return _deciding((sure or open_parts)[0], reading, wanted)
    return term if wanted else terms.combined(Op.NOT, term)


def find(evidence: Evidence) -> Cause:
    analysis, row, reading = evidence.analysis, evidence.row, evidence.reading(evidence.thread)
    is_call = analysis.listing.instructions[row].flow is Flow.CALL
    tests = [
        (each, evidence.terms.condition(each))
        for each in conditions.leading_to(analysis.listing, analysis.flow, row)
    ]
    tests = [each for each in tests if in_common.comes(evidence, each[0].row, reading, itself=False).all()]
    tests = [each for each in tests if reading.number(each[1]) == 1][:1] or [
        each for each in tests if reading.number(each[1]) is None
    ]
    decided = _deciding(tests[0][1], reading) if len(tests) == 1 else None
    leaves = decided.of_role(*_VALUES) if decided else []
    numbers = "" if leaves[_MOST_VALUES:] else spelling.values(reading, leaves, _MOST_VALUES)
    said, texts = from_message(evidence.said), _texts(evidence, _MESSAGE) if is_call else []
    if said or texts:
        lead = (
            said.message[:-1]
            if said
            else f"The assertion {' or '.join(f'`{each}`' for each in texts)} failed"
        )
        message, fix = lead + (f": {numbers}." if numbers else "."), _FIX
    else:
        lead = "An assertion failed" if is_call else "The kernel traps"
        because = (
            f" because {spelling.text(decided)}{f', where {numbers}' * bool(numbers)}" if decided else ""
        )
        message, fix = f"{lead}{because}.", "Mend the value that this check rejects."
    files = _texts(evidence, _FILE) if texts else []
    line = evidence.terms.register(row, _LINE).number if len(files) == 1 else None
    details = [f"It stands at {files[0].rpartition('/')[2]}:{line}." if line else ""]
    details += [f"Any of {len(tests)} tests may have led here." * (len(tests) > 1)]
    details += [
        in_common.of(evidence, reading, (lambda others: others.bits(tests[0][1])) if decided else None)
    ]
    rows = [*(each.row for each, _ in tests[:4]), row]
    return evidence.cause(
        Kind.ASSERTION, message, fix, rows, details, spelling.lines(decided, reading) if decided else ()
    )
