"""What a launch puts into the special registers and constant bank 0, for the analysis of addresses."""

import re

from sassview.analysis.addresses.initial_state import InitialState, Word
from sassview.analysis.occupancy import MAX_THREADS
from sassview.binary.cubin import launch_bank
from sassview.errors import SelectionError
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.scenario import binding
from sassview.model.scenario.launch import Launch


def shape_is_known(analysis: Analysis, launch: Launch) -> bool:
    """A guessed block is a row of threads, which says nothing of threadIdx.y and .z."""
    return not launch.block.origin.is_guess or analysis.remember(
        shape_is_known,
        lambda: not any(re.search(r"SR_TID\.[YZ]", each.text) for each in set(analysis.listing.instructions)),
    )


def of(analysis: Analysis, launch: Launch, any_size: bool = False) -> InitialState:
    """With `any_size`, nothing is known of `blockDim.x`. An array is a pointer like any other."""
    if launch.threads > MAX_THREADS:
        raise SelectionError(f"A block has at most {MAX_THREADS:,} threads. Give a smaller one.")
    block, known, used = launch.block.value, shape_is_known(analysis, launch), analysis.section.resources
    numbers = {f"gridDim.{axis}": size for axis, size in zip("xyz", launch.grid.value or (), strict=False)}
    numbers |= {name: each for name, each in binding.bound(analysis, launch).items() if isinstance(each, int)}
    numbers |= {f"blockDim.{axis}": size for axis, size in zip("xyz", block, strict=True) if known}
    if any_size:
        del numbers["blockDim.x"]
    for low, high in (launch_bank.SHARED_WINDOW, launch_bank.LOCAL_WINDOW):
        numbers |= {low: 0, high: 1}  # they are aligned far beyond anything that a cost depends on
    words = {
        offset: Word(name, numbers.get(name))
        for offset, name in launch_bank.words(analysis.listing.sm).items()
    }
    typed = parameters.with_types(analysis.section, used) if used else []
    for name, (parameter, kind) in zip(binding.parameter_names(analysis), typed, strict=True):
        may_point = parameter.size >= 8 and not parameters.is_number(kind)
        for within in range(0, parameter.size, 4):
            offset = ((used and used.parameter_base) or 0) + parameter.offset + within
            word = f"{name}+{within}" if within else name
            number = (
                numbers[name] >> 32
                if within == 4 and parameter.size == 8 and name in numbers and word not in numbers
                else numbers.get(word)
            )
            words[offset] = (
                Word(word, number, may_point and not offset % 8) if parameter.size >= 4 else Word(name)
            )
    return InitialState(block, known, words, numbers)
