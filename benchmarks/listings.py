"""Compares listings that are made from distinct encodings with nvdisasm's whole ones, in the test libraries.

`python -m benchmarks.listings ROWS` takes up to so many rows of each library, from cubins in a random order.
Further arguments name some of those libraries, or other files.
"""

import gc
import random
import sys
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter, ne

import sassview
from benchmarks import harness
from sassview.features import verification
from sassview.model.function import Function
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from support import libraries

_FROM_A_CUBIN = 100_000  # rows, so that one giant cubin does not take all
_FIELDS = attrgetter(*Instruction.__slots__)


def _whole(listing: Listing) -> object:
    code = list(map(_FIELDS, listing.instructions))
    return code, list(listing.labels.items()), listing.subroutines, listing.controls


def _sample(functions: list[Function], rows: int) -> Iterator[list[Function]]:
    chance = random.Random(0)
    units = list(dict.fromkeys(each.unit for each in functions))
    own = {unit: list[Function]() for unit in units}
    for each in chance.sample(functions, len(functions)):
        own[each.unit].append(each)
    while rows > 0 and (units := [unit for unit in units if own[unit]]):
        for unit in chance.sample(units, len(units)):
            chosen, size = [], 0
            while own[unit] and size < min(rows, _FROM_A_CUBIN):
                chosen.append(own[unit].pop())
                size += chosen[-1].instructions
            rows -= size
            if chosen:
                yield chosen


def compare(name: str, rows: int) -> Counter[str]:
    found = Counter[str]()
    path = libraries.library(name) if name in libraries.LIBRARIES else name
    with harness.new_user(), sassview.open(path) as binary:
        functions = [each for each in binary.functions() if each.section.arch.sm >= 75]
        found["rows in all"] = sum(each.instructions for each in functions)
        for chosen in _sample(functions, rows):
            disassembler, sections = chosen[0].disassembler, [each.section for each in chosen]
            disassembler.prepare_all(sections)
            found["rows taken"] += sum(each.instructions for each in chosen)
            for section, reference in disassembler.whole_listings(sections).items():
                found.update(functions=1, rows=len(reference))
                ours = disassembler.listing(section)
                found["rows in another call"] += sum(map(ne, ours.sources, reference.sources))
                if _whole(ours) != _whole(reference) or any(verification.other_texts(ours, reference)):
                    found["different"] += 1
                    print(f"different: {section.name} in {section.cubin}")
    return found


if __name__ == "__main__":
    gc.set_threshold(200_000)
    different = 0
    for library in sys.argv[2:] or libraries.LIBRARIES:
        different += (counts := compare(library, int(sys.argv[1])))["different"]
        print(library, dict(counts), flush=True)
    sys.exit(bool(different))
