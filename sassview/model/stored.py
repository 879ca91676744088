"""Keeps the costly facts of a large function in the cache, as arrays and JSON."""

import functools
import hashlib
import json
import os
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import resources
from itertools import islice
from typing import Any, TypeVar

from sassview.analysis import numbering
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.analysis.registers.liveness import LifeRanges, Numbered
from sassview.sass.control import Control
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.listing import Listing, Location
from sassview.storage import cache
from sassview.toolchain.cancel import checkpoint, paced
from sassview.version import VERSION

T = TypeVar("T")
LEAST_INSTRUCTIONS = 2000  # a smaller function is analysed as quickly as it is loaded
_FLOWS = list(Flow)


@functools.cache
def _rules() -> str:
    """Changes with the program, so that an update never shows an old result."""
    found, folders = [], [str(resources.files(each)) for each in ("sassview", "sassview.resources")]
    for folder in folders:
        with suppress(OSError):  # a zipped package has only its version
            for each in os.scandir(folder):
                if each.name.endswith((".py", ".toml")):
                    found.append((each.name, (status := each.stat()).st_size, status.st_mtime_ns))
                elif each.name != "__pycache__" and each.is_dir():
                    folders.append(each.path)
    return VERSION + hashlib.sha256(ascii(sorted(found)).encode()).hexdigest()


def contains(key: cache.Key | None, name: str) -> bool:
    return key is not None and cache.contains(("analysis", name, _rules(), *key))


def load(key: cache.Key | None, name: str) -> bytes | None:
    return cache.get(("analysis", name, _rules(), *key)) if key else None


def save(key: cache.Key, name: str, data: bytes | memoryview) -> None:
    cache.put({("analysis", name, _rules(), *key): data})


def kept(
    key: cache.Key | None,
    name: str,
    compute: Callable[[], T],
    pack: Callable[[T], bytes | memoryview | None],
    unpack: Callable[[bytes], T],
) -> T:
    """With no key, the fact is only computed."""
    if data := load(key, name):
        return unpack(data)
    fact = compute()
    if key and (packed := pack(fact)):
        save(key, name, packed)
    return fact


def _joined(head: object, *arrays: bytes) -> bytes:
    return json.dumps([head, list(map(len, arrays))]).encode() + b"\n" + b"".join(arrays)


def _parted(data: bytes) -> tuple[Any, list[bytes]]:
    at = data.index(b"\n") + 1
    head, sizes = json.loads(data[:at])
    return head, _cut(data, at, sizes)


def _cut(data: bytes, at: int, sizes: Iterable[int]) -> list[bytes]:
    parts = []
    for size in sizes:
        parts.append(data[at : at + size])
        at += size
    return parts


def _rows(values: Sequence[T], numbers: bytes) -> list[T]:
    checkpoint()
    return list(map(values.__getitem__, array("I", numbers)))


def pack_listing(listing: Listing) -> bytes | None:
    if listing.unlisted or listing.controls is None:  # an unlisted instruction is known by its identity
        return None
    distinct, code = numbering.of(listing.instructions)
    chains, sources = numbering.of(listing.sources)
    places, links = numbering.of([place for each in paced(chains) for place in each])
    bits, controls = numbering.of(listing.controls)
    columns = [
        [i.text for i in distinct],
        [i.guard for i in distinct],
        [i.mnemonic for i in distinct],
        ["\n".join(i.operands) for i in distinct],
        [i.reads for i in distinct],
        [i.writes for i in distinct],
        [i.doubt for i in distinct],
        [_FLOWS.index(i.flow) for i in distinct],
        [i.other_condition for i in distinct],
        [i.targets for i in distinct],
        [i.spill for i in distinct],
        [i.literal for i in distinct],
    ]
    plain = listing.sm, listing.kernel, listing.labels, listing.base, listing.warnings, listing.spills_marked
    head = plain, list(listing.subroutines.items()), places, list(map(len, chains)), bits
    addresses = array("Q", listing.addresses)
    texts = [json.dumps(each).encode() for each in paced(columns, 1)]  # one call would take too long
    return _joined(head, addresses.tobytes(), code, links, sources, controls, listing.code, *texts)


def unpack_listing(data: bytes) -> Listing:
    (plain, subroutines, places, depths, bits), arrays = _parted(data)
    addresses, code, links, sources, controls, encodings, *texts = arrays
    linked = iter(_rows([Location(*each) for each in paced(places)], links))
    chains = [tuple(islice(linked, each)) for each in paced(depths)]
    columns = [json.loads(each) for each in paced(texts, 1)]
    sm, kernel, labels, base, warnings, spills_marked = plain
    parts = {name: (name.split(".")[0], tuple(name.split(".")[1:])) for name in set(columns[2])}
    distinct = [
        Instruction(
            text,
            guard,
            *parts[name],
            tuple(operands.split("\n")) if operands else (),
            reads,
            writes,
            doubt,
            _FLOWS[flow],
            other,
            tuple(targets),
            spill,
            sm,
            literal,
        )
        for text, guard, name, operands, reads, writes, doubt, flow, other, targets, spill, literal in paced(
            zip(*columns, strict=True)
        )
    ]
    return Listing(
        sm,
        kernel,
        array("Q", addresses).tolist(),
        _rows(distinct, code),
        _rows(chains, sources),
        labels,
        dict(subroutines),
        encodings,
        base,
        _rows([Control(*each) for each in bits], controls),
        warnings=tuple(warnings),
        spills_marked=spills_marked,
    )


def pack_life_ranges(life: LifeRanges) -> bytes:
    return _joined(*life.numbered)


def unpack_life_ranges(data: bytes) -> LifeRanges:
    size, arrays = _parted(data)
    return LifeRanges.of(Numbered(size, *arrays))


def pack_loops(loops: dict[Loop, NamedLoop]) -> bytes:
    return json.dumps(
        [(*each[1:-2], sorted(each.polls), each.on_barrier) for each in loops.values()]
    ).encode()


def unpack_loops(flow: ControlFlow, data: bytes) -> dict[Loop, NamedLoop]:
    by_row = {flow.blocks[each.header].start: each for each in flow.loops}
    named = (
        NamedLoop(
            by_row[row], row, Purpose(purpose), line and Location(*line), own, frozenset(polls), on_barrier
        )
        for row, purpose, line, own, polls, on_barrier in json.loads(data)
    )
    return {each.loop: each for each in named}
