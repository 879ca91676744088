"""The functions that the driver gives to device code: printf, assert, malloc and free."""

import re
import struct
from collections.abc import Callable

import numpy as np

from sassview.analysis.emulation import spaces
from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.analysis.emulation.spaces import FatalError
from sassview.analysis.emulation.state import State
from sassview.binary import names
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.types import U32, U64

MOST_OUTPUT, HEAP = 8 << 20, 8 << 20  # the heap is as large as CUDA's by default
_FIRST_ARGUMENT, _LONGEST_TEXT, _WIDEST = 4, 1 << 16, 4096
_FORMAT = re.compile(r"%([-+ #0]*)(\d{1,9}|\*)?(?:\.(\d{0,9}|\*))?(hh|h|ll|l|z|j|t|L)?([diuoxXcsfFeEgGaAp%])")
_SIGNED = {"hh": 8, "h": 16}


class Runtime:
    """Arguments come in registers from R4 on, where the result goes too."""

    def __init__(self, state: State) -> None:
        self._state, self._printed, self._heap = state, 0, 0
        self._texts: dict[int, str] = {}  # of one call
        self._allocated: dict[int, Buffer] = {}
        self.output: list[str] = []
        self.functions: dict[str, Callable[[], None]] = {
            "vprintf": self._print,
            "__assertfail": self._fail,
            "malloc": self._allocate,
            "free": self._free,
        }

    def _arguments(self, *pairs: int) -> list[tuple[int, ...]]:
        """For each active thread: its number, and some pairs of registers."""
        state, threads = self._state, self._state.chosen.numbers
        self._texts.clear()
        columns = [
            state.of(threads, state.held[each + 1].astype(np.uint64) << 32 | state.held[each]).tolist()
            for each in (_FIRST_ARGUMENT + 2 * number for number in pairs)
        ]
        return list(zip(threads.tolist(), *columns, strict=True))

    def _give(self, results: list[int], wide: bool) -> None:
        state, values = self._state, np.array(results, np.uint64 if wide else np.uint32)
        target = build.register(_FIRST_ARGUMENT, U64 if wide else U32)
        state.setter(target)(state.spread(state.chosen.numbers, values))

    def _read(self, thread: int, address: int, size: int) -> bytes:
        where = np.array([address], np.uint64), np.array([thread])
        at = int(spaces.locate(self._state, Space.GENERIC, *where, size, "prints").at[0])
        return self._state.memory.bytes[at : at + size].tobytes()

    def _text(self, thread: int, address: int) -> str:
        if address in self._texts:
            return self._texts[address]
        data = bytearray()
        while len(data) < _LONGEST_TEXT and (byte := self._read(thread, address + len(data), 1)) != b"\0":
            data += byte
        text = data.decode(errors="replace")
        if self._state.memory.region_at(address):
            self._texts[address] = text
        return text

    def _formatted(self, thread: int, form: str, start: int) -> tuple[str, int]:
        at, count = start, 0

        def take(code: str) -> Array:
            nonlocal at, count
            size = struct.calcsize(code)
            at, count = at + -at % size + size, count + 1
            return struct.unpack(f"<{code}", self._read(thread, at - size, size))[0]

        def field(match: re.Match[str]) -> str:
            flags, width, precision, length, kind = match.groups()
            if kind == "%":
                return "%"
            width, precision = (str(take("i")) if each == "*" else each for each in (width, precision))
            size = "-" * (width or "").startswith("-") + str(min(abs(int(width or 0)), _WIDEST) or "")
            head = f"%{flags}{size}"
            exact = "" if precision is None or "-" in precision else f".{min(int(precision or 0), _WIDEST)}"
            if kind == "s":
                return f"{head}{exact}s" % (
                    self._text(thread, address) if (address := take("Q")) else "(null)"
                )
            if kind == "p":
                return f"{head}s" % (hex(address) if (address := take("Q")) else "(nil)")
            if kind in "aA":
                text = re.sub(r"\.?0*p", "p", take("d").hex())
                return f"{head}s" % (text.upper() if kind == "A" else text)
            if kind in "fFeEgG":
                return str(f"{head}{exact}{kind}" % take("d"))
            wide = length in ("l", "ll", "z", "j", "t")
            bits = 64 if wide else 8 if kind == "c" else _SIGNED.get(length, 32)
            number = take("Q" if wide else "I") % (1 << bits)
            number -= (number >> bits - 1 << bits) * (kind in "di")
            if "#" in flags and (kind == "o" or not number):  # Python would write 0o7 and 0x0
                digits = max(int(exact[1:] or 0), len(f"{number:o}") + bool(number))
                flags, exact = flags.replace("#", ""), f".{digits}"
            return str(f"%{flags}{size}{exact}{kind}" % number)

        return _FORMAT.sub(field, form), count

    def _emit(self, text: str) -> None:
        self._printed += len(text)
        self.output.append(text)
        if self._printed > MOST_OUTPUT:
            self._state.notes[f"The output is cut off after {MOST_OUTPUT >> 20} MiB."] = None

    def _print(self) -> None:
        counts = []
        for thread, form, start in self._arguments(0, 1):
            count = 0
            if self._printed <= MOST_OUTPUT:
                text, count = self._formatted(thread, self._text(thread, form), start)
                self._emit(text)
            counts.append(count)
        self._give(counts, False)

    def _fail(self) -> None:
        state, (thread, condition, file, line) = self._state, self._arguments(0, 1, 2)[0]
        place = f"{self._text(thread, file)}:{line & U32.mask}"
        message = names.printable(
            f"{sentence(state.who(thread))} fails the assertion `{self._text(thread, condition)}` at {place}."
        )
        fix = "Mend what makes the condition false, or give arguments for which it holds."
        state.report(Kind.TRAP, state.chosen.numbers, Words(message, fix))
        raise FatalError

    def _allocate(self) -> None:
        state, results = self._state, []
        for thread, size in self._arguments(0):
            address = 0
            if self._heap + size <= HEAP:
                self._heap += size
                buffer = Buffer(f"the block that {state.who(thread)} got from malloc", size, unset=True)
                self._allocated[address := state.memory.address(Pointer(buffer))] = buffer
            results.append(address)
        self._give(results, True)

    def _free(self) -> None:
        state = self._state
        for thread, address in self._arguments(0):
            if buffer := self._allocated.pop(address, None):
                state.memory.region(buffer).freed, self._heap = True, self._heap - (buffer.size or 0)
            elif address:
                words = Words(
                    f"{sentence(state.who(thread))} frees "
                    f"{spaces.address_text(state, Space.GLOBAL, address)}, "
                    "which malloc has not given, or which is free already.",
                    "Free each block once, by the pointer that malloc gave.",
                )
                state.report(Kind.OUT_OF_BOUNDS, np.array([thread]), words)
