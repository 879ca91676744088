"""A few words beside an instruction: what its constant operand, stack access or result is."""

from collections.abc import Mapping, Sequence

from sassview.analysis.registers.stack import Use, offset_of
from sassview.model import parameters
from sassview.model.debug_info import Variable, writes_of
from sassview.model.units.code_unit import CodeSection
from sassview.sass import registers
from sassview.sass.listing import Listing


def of(
    section: CodeSection, listing: Listing, local_uses: Mapping[int, Use], variables: Sequence[Variable]
) -> dict[int, str]:
    code = listing.instructions
    found = {row: [text] for row, text in parameters.constant_names(section, listing).items()}
    for row, use in local_uses.items():
        if use is not Use.SPILL:  # the listing marks spills by itself
            found.setdefault(row, []).append(use.value)
    for variable in variables:
        if variable.register in registers.BIT_OF:
            named = writes_of(variable, listing)
        else:
            slot = range(variable.stack_offset or 0, (variable.stack_offset or 0) + variable.size)
            named = [row for row in local_uses if row in variable.rows and offset_of(code[row]) in slot]
        for row in named:
            found.setdefault(row, []).append(variable.name)
    return {row: ", ".join(dict.fromkeys(texts)) for row, texts in found.items()}
