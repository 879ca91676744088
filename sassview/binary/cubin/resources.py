"""What a cubin records about each function beyond the figures of the function list."""

import math
import re
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Cubin

FORMAT = 4  # part of the cache key: raise it when `read` changes
# Ids of .nv.info records.
_MAX_THREADS, _PARAMETER_BANK, _REQUIRED_THREADS, _CLUSTER = 0x05, 0x0A, 0x10, 0x3D
_PARAMETER, _REGISTER_LIMIT, _LARGE_PARAMETER, _BARRIERS = 0x17, 0x1B, 0x45, 0x4C
_NO_LIMIT = 255
_BANK = re.compile(r"\.nv\.constant(\d{1,2})(?:\.(.+))?")


class Parameter(NamedTuple):
    """Where a kernel parameter lies in constant bank 0."""

    offset: int  # from the first parameter
    size: int


class Resources(NamedTuple):
    """One function's stack frame, launch bounds, parameters and constant banks."""

    frame: int  # the function's own stack frame in bytes
    barriers: int
    max_threads: int | None
    required_threads: int | None
    register_limit: int | None
    parameter_base: int | None  # where the parameters start in constant bank 0
    parameters: tuple[Parameter, ...]
    constant_banks: dict[int, int]  # bytes by bank, for this function alone
    common_banks: dict[int, int]  # and for all functions of the cubin together
    required_block: Sequence[int] = ()  # x, y and z
    required_cluster: Sequence[int] = ()  # likewise, in blocks

    @classmethod
    def from_json(cls, row: list[Any]) -> "Resources":
        read = cls._make(row)
        own, common = (
            {int(bank): size for bank, size in banks.items()}
            for banks in (read.constant_banks, read.common_banks)
        )
        parameters = tuple(map(Parameter._make, read.parameters))
        return read._replace(
            parameters=parameters,
            constant_banks=own,
            common_banks=common,
            required_block=tuple(read.required_block),
            required_cluster=tuple(read.required_cluster),
        )


def _number(value: bytes) -> int:
    return int.from_bytes(value[:4], "little")


def _block(value: bytes) -> tuple[int, ...]:
    return struct.unpack("<III", value) if len(value) == 12 else ()


def _threads(value: bytes) -> int | None:
    return math.prod(_block(value) or [0]) or None


def _parameters(records: info.Records) -> tuple[Parameter, ...]:
    found = {}
    for record, value in records:
        if record in (_PARAMETER, _LARGE_PARAMETER) and len(value) == 12:
            ordinal, offset, packed = struct.unpack("<4xHHI", value)
            found[ordinal] = Parameter(offset, packed >> 18 if record == _PARAMETER else packed & 0xFFFF)
    return tuple(found[ordinal] for ordinal in sorted(found))


def read(data: bytes) -> dict[int, Resources]:
    """The resources of each function, by its symbol index. Those with damaged records are left out."""
    cubin = Cubin(data)
    figures = info.figures(cubin.section(".nv.info"))
    banks: dict[str | None, dict[int, int]] = {}
    for name, header in cubin.headers.items():
        if match := _BANK.fullmatch(name):
            banks.setdefault(match[2], {})[int(match[1])] = header.size
    table = {}
    for code in cubin.code():
        records, whole = info.parse(cubin.section(".nv.info." + code.name))
        frame = figures.get((info.FRAME, code.symbol))
        if code.damage or frame is None or not whole:
            continue
        by_id = dict(records)
        limit, bank = _number(by_id.get(_REGISTER_LIMIT, b"")), by_id.get(_PARAMETER_BANK)
        # Older compilers keep the barriers in the flags of the code section.
        barriers = _number(by_id.get(_BARRIERS, b"")) or cubin.headers[".text." + code.name].flags >> 20 & 31
        table[code.symbol] = Resources(
            frame,
            barriers,
            _threads(by_id.get(_MAX_THREADS, b"")),
            _threads(by_id.get(_REQUIRED_THREADS, b"")),
            limit if 0 < limit < _NO_LIMIT else None,
            _number(bank[4:6]) if bank else None,
            _parameters(records),
            banks.get(code.name, {}),
            banks.get(None, {}),
            _block(by_id.get(_REQUIRED_THREADS, b"")),
            _block(by_id.get(_CLUSTER, b"")),
        )
    return table
