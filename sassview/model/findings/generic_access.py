"""Accesses to shared memory through pointers whose space the compiler could not tell."""

from sassview.binary.cubin import launch_bank
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.launch import timed
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space


def _takes_shared_address(study: Study) -> bool:
    words, upper = launch_bank.words(study.listing.sm), launch_bank.SHARED_WINDOW[1]
    return any(
        "SR_SWINHI" in each.operands
        or any(
            own.bank == 0 and upper in (words.get(own.address.offset), words.get(own.address.offset + 4))
            for own in each.constants
        )
        for each in set(study.listing.instructions)
    )


def find(study: Study) -> list[Finding]:
    code, found = study.listing.instructions, timed.if_known(study)
    generic = {each for each in set(code) if each.spaces == [Space.GENERIC] and each.moves_data}
    rows = [row for row, each in enumerate(code) if each in generic] if generic else []
    if rows and any(each.opcode.startswith("UCGABAR") for each in set(code)):
        return []  # another block's shared memory has only generic pointers in C++
    if found:
        rows = [row for row in rows if found.work["wavefronts"][row]]
    elif rows and not (study.listing.kernel and _takes_shared_address(study)):
        return []
    return on_rows(
        study.flow,
        "generic-access",
        2,
        relevance.unless_once(study, relevance.usual(study.analysis, rows)),
        "{} access[|es] that may be to shared memory [goes|go] through a generic pointer.",
        "Derive the pointer from the __shared__ array by adding an offset. "
        "A cast to an integer and back, or a choice between two spaces, hides where it points.",
    )
