"""Warpgroup products that ptxas waits for one by one."""

from sassview.analysis.schedule import groups
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study


def needless(study: Study) -> dict[int, list[int]]:
    """Each product that is waited for though only the next one uses it, with the rows of that wait."""
    code, boards, found = study.listing.instructions, study.analysis.scoreboards, {}
    for block in study.flow.blocks if boards and boards.has_groups else ():
        assert boards
        products = [row for row in block if groups.is_product(code[row])]
        for before, row, following in zip([None, *products], products, products[1:], strict=False):
            between = range(row + 1, following)
            alone = (
                groups.closes(code[row])
                and groups.closes(code[following])
                and (before is None or groups.closes(code[before]))
            )
            waits = any(boards.clears[each] >> GROUP_COUNTER & 1 for each in between)
            if (
                alone
                and waits
                and not any((code[each].reads | code[each].writes) & code[row].writes for each in between)
            ):
                found[row] = [each for each in between if code[each].opcode == "WARPGROUP"]
    return found


def find(study: Study) -> list[Finding]:
    return on_rows(
        study.flow,
        "serialised-wgmma",
        8,
        needless(study),
        "{} wgmma product[|s] [is|are] waited for before the next one starts.",
        "ptxas does that when it cannot follow the accumulators, and says why with -v (C7510). "
        "Remove every call that is not inlined, printf and assert too, "
        "and leave the accumulators alone until the wait.",
    )
