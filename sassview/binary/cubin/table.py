"""A cubin's functions as one line of JSON, which is how they are cached and leave a worker process."""

import json

from sassview.binary import names
from sassview.binary.cubin import spills
from sassview.binary.cubin.cubin import Cubin
from sassview.binary.entry import Entry

FORMAT = 5  # raise it when the figures of a cubin are read differently


def of(entry: Entry) -> bytes:
    """`new_abi`, `linked`, the architecture, and for each function its `Code`, spills and plain name."""
    cubin = Cubin(entry.content())
    arch = cubin.arch if cubin.arch.suffix else cubin.arch._replace(suffix=entry.arch.suffix)
    rows = [[*code, spills.total_bytes(cubin, code), names.demangle(code.name)] for code in cubin.code()]
    return json.dumps([cubin.new_abi, cubin.linked, str(arch), rows]).encode()
