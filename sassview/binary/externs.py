"""Which functions of a cubin call one of the driver's."""

import struct

from sassview.binary.cubin import Cubin, records

_EXTERNS = 0x0F  # the .nv.info record with the symbols that a function needs from elsewhere
_SYMBOL_BYTES = 24


def callers(cubin: Cubin, callee: str) -> list[str]:
    symbols, strings, wanted = cubin.section(".symtab"), cubin.section(".strtab"), callee.encode() + b"\0"
    if wanted not in strings:
        return []

    def named(index: int) -> bool:
        return strings.startswith(wanted, int.from_bytes(symbols[index * _SYMBOL_BYTES :][:4], "little"))

    return [
        code.name
        for code in cubin.code()
        if any(
            named(index)
            for record, value in records(cubin.section(f".nv.info.{code.name}"))
            if record == _EXTERNS
            for (index,) in struct.iter_unpack("<I", value[: len(value) & ~3])
        )
    ]
