"""A cubin's functions as marshalled values, which is how they are cached and leave a worker process."""

import marshal

from sassview.binary import names
from sassview.binary.cubin import spills
from sassview.binary.cubin.cubin import Cubin
from sassview.binary.entry import Entry

FORMAT = 6  # raise it when the figures of a cubin are read differently


def of(entry: Entry) -> bytes:
    """`new_abi`, `linked`, the architecture, and the functions' `Code`s, plain names and spills."""
    cubin = Cubin(entry.content())
    arch = cubin.arch if cubin.arch.suffix else cubin.arch._replace(suffix=entry.arch.suffix)
    code = cubin.code()
    plain, spilled = (
        [names.demangle(each.name) for each in code],
        [spills.total_bytes(cubin, each) for each in code],
    )
    return marshal.dumps(
        (cubin.new_abi, cubin.linked, tuple(arch), list(map(tuple, code)), plain, spilled), 4
    )
