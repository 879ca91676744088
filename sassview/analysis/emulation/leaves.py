"""Compiles a tree for a run: registers, constants, symbols, and what else only a running machine knows."""

import numpy as np

from sassview.analysis.emulation import launch_words, memory, spaces
from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.state import State
from sassview.sass import control
from sassview.sass.numbers import formats, lanes, operations
from sassview.sass.numbers.compiled import Compiled, compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.tree import Expr, Op

_USER_BANK = 3  # where the linker would choose one
_TICKS = 16  # of the clocks, for each step
_CLOCKS = {"SR_CLOCKLO": 0, "SR_CLOCKHI": 32, "SR_GLOBALTIMERLO": 0, "SR_GLOBALTIMERHI": 32}
_PLACES = "Blocks are dealt to the multiprocessors in turn, so %smid and %warpid may differ from a GPU's."
_NOTES = dict.fromkeys(_CLOCKS, "The clocks count the emulator's steps, and say nothing of a GPU's time.")
_NOTES |= dict.fromkeys(("SR_VIRTUALSMID", "SR_VIRTID"), _PLACES)
_APPROXIMATE = "MUFU gives the correctly rounded value, from which a GPU's differs in the last bits."


class Compiler:
    """What it compiles serves every wave of one run."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.launch_words = launch_words.words(state.setup, state.sm, state.memory)
        self._first_bank = launch_words.bank(state.setup, self.launch_words, state.memory)
        self._banks: dict[object, tuple[Array, int]] = {}

    def __call__(self, tree: Expr, row: int) -> Compiled:
        if any(each.op is Op.APPROXIMATE and each.detail != "rcp" for each in tree.nodes()):
            self.state.notes[_APPROXIMATE] = None
        return compiled(tree, lambda node, *args: self._leaf(node, row, *args))

    def bank(self, row: int, number: int) -> tuple[Array, int]:
        """Its bytes with some padding, and its size."""
        state = self.state
        buffer = state.setup.module.bank(state.program.site(row).function, number) if number else None
        if number and buffer is None:
            raise StoppedError(f"The file has no constant bank {number}. Open the cubin itself.")
        if buffer not in self._banks:
            data = bytes(state.memory.content(buffer)) if buffer else self._first_bank
            padded = data.ljust(memory.aligned(len(data) + 16), b"\0")
            self._banks[buffer] = np.frombuffer(padded, np.uint8), len(data)
        return self._banks[buffer]

    def _address(self, node: Expr, row: int) -> Array:
        state, site = self.state, self.state.program.site(row)
        if node.op is Op.NEXT:
            address = (
                state.program.address_of(site.function) + site.address + control.instruction_size(state.sm)
            )
        else:
            found, first = state.program.symbol(row, node.detail)
            address = (found if isinstance(found, int) else state.memory.address(found)) >> first
        return formats.constant(address & node.type.mask, node.type)

    def _leaf(self, node: Expr, row: int, *args: Compiled) -> Compiled:
        held, kind, key = self.state.held, node.type, node.detail
        match node.op:
            case Op.REGISTER if kind.words == 1:
                return lambda _: held[key]
            case Op.REGISTER if kind.words == 2 and kind.kind != "v":
                return lambda state: state.pair(key)
            case Op.REGISTER:
                return lambda _: operations.from_words([held[key + word] for word in range(kind.words)], kind)
            case Op.SPECIAL:
                return self._special(node)
            case Op.BARRIER_RESULT:
                return lambda _: held.get(f"{node.op} {kind}", formats.constant(0, kind))
            case Op.SYMBOL | Op.NEXT:
                address = self._address(node, row)
                return lambda _: address
            case Op.OLD:
                return lambda state: state.old
            case Op.CONSTANT:
                return self._constant(node, row, args[0])
            case Op.IN_SPACE:
                return lambda state: spaces.is_in(state, key, args[0](state))
        assert node.op is Op.DIVERGED
        return lambda state: args[0](state) & lanes.ballot(state.alive.mask & ~state.active).repeat(WARP) != 0

    def _special(self, node: Expr) -> Compiled:
        name, held, kind = node.detail, self.state.held, node.type
        if name in _NOTES:
            self.state.notes[_NOTES[name]] = None
        if name in _CLOCKS:
            return lambda state: formats.constant(state.moment * _TICKS >> _CLOCKS[name] & kind.mask, kind)
        if name not in held:
            raise StoppedError(f"The value of {name} is not known.")
        return lambda _: held[name]

    def _word_in(self, node: Expr, row: int) -> int | None:
        """The offset of a constant. A debug build has moved it into a register just before."""
        offset, site = node.args[0], self.state.program.site(row)
        if offset.op is Op.REGISTER and site.row:
            offset = site.listing.instructions[site.row - 1].meaning.value_of(offset.detail) or offset
        return offset.number

    def _constant(self, node: Expr, row: int, offset: Compiled) -> Compiled:
        number, kind, size = (
            _USER_BANK if node.detail is None else node.detail,
            node.type,
            node.type.bits // 8,
        )
        (data, room), fixed = self.bank(row, number), node.args[0].number
        if (
            not number
            and self.state.sm < 90
            and self._word_in(node, row) == launch_words.scratch_word(self.state.sm)
        ):
            self.state.shared_room = self.state.block_shared
        if fixed is not None and fixed < room:
            if not number and fixed < self.state.setup.parameter_base and fixed & -4 not in self.launch_words:
                raise StoppedError(f"What the driver puts at c[0x0][{fixed:#x}] is not known.")
            value = formats.constant(int.from_bytes(data[fixed : fixed + size], "little"), kind)
            return lambda _: value

        def read(state: State) -> Array:
            offsets = offset(state)
            if np.count_nonzero(bad := offsets >= room):
                if np.count_nonzero(bad & state.active):
                    spaces.constant_fault(state, number, offsets, bad, room)
                offsets = np.where(bad, len(data) - 16, offsets)
            return memory.read(data, offsets, kind)

        return read
