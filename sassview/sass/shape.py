"""An instruction's text without register numbers and labels, for comparing two builds."""

import functools
import re
from typing import NamedTuple

from sassview.binary import names
from sassview.sass import registers
from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.instruction import NEVER, Instruction, decode
from sassview.sass.operands import Constant, Memory
from sassview.sass.semantics import tree
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Depends

_ALLOCATION = re.compile(r"`\((.*)\)|(?<![\w.$])(U?[RP])\d+\b|\.reuse")
LABELLED = ("BRA", "BSSY", "SSY", "PBK", "PCNT", "CALL", "CAL")
_NUMBER = re.compile(r"(?<=R)\d+|\.reuse")
_OFFSET = re.compile(r"\+-?0x[0-9a-f]+(?=\])")
_NUMBERED = re.compile(r"__internal_\d+_")


class OperandRegisters(NamedTuple):
    """The register bits that an instruction reads and writes, in operand order."""

    reads: tuple[tuple[int, int], ...]  # each with its operand's position; -1 if no operand names it
    writes: tuple[int, ...]


def _normalise(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[2] or ""
    return (
        "`"
        if match[1].startswith(".")
        else "`" + names.without_hashes(names.demangle(_NUMBERED.sub("", match[1])))
    )


def shape(instruction: Instruction) -> str:
    """`@P IADD3 R, R, 0x4, RZ`. Where a branch goes is left out, also if it is given as an address."""
    text = instruction.text
    if instruction.opcode == "RET":  # its label is the function's own name
        text = re.sub(r" (`.*|0x0)$", "", text)
    elif (
        instruction.opcode in LABELLED and instruction.operands and instruction.operands[-1].startswith("0x")
    ):
        text = text.removesuffix(instruction.operands[-1]) + "`"
    return _ALLOCATION.sub(_normalise, text)


def operand_shapes(instruction: Instruction) -> list[str]:
    """The guard with the opcode, and then each operand."""
    head = instruction.text.partition(instruction.mnemonic)[0] + instruction.mnemonic
    return [_ALLOCATION.sub(_normalise, text) for text in (head, *instruction.operands)]


@functools.lru_cache(maxsize=1 << 16)
def wiring(instruction: Instruction) -> OperandRegisters:
    form = instruction.form()
    reads = [(instruction.guard >> 1, -1)] if instruction.guard > NEVER else []
    writes: list[int] = []
    for position, named, written in form.mentions():
        if written:
            writes += registers.bits(named)
        else:
            reads += [(bit, position) for bit in registers.bits(named)]
    unnamed = instruction.reads & ~sum({1 << bit for bit, _ in reads}) | form.extra_reads
    return OperandRegisters(
        (*reads, *((bit, -1) for bit in registers.bits(unnamed))),
        (*writes, *registers.bits(form.extra_writes)),
    )


def address_registers(instruction: Instruction) -> int:
    """Those between its brackets. Accesses that differ only in their data or offset are worked out once."""
    texts = tuple(
        _OFFSET.sub("", each) if "[" in each else "R0" if each[1:].isdigit() and each[0] == "R" else each
        for each in instruction.operands
    )
    return _in_brackets(instruction.mnemonic, texts, instruction.sm)


@functools.lru_cache(maxsize=1 << 12)
def _in_brackets(mnemonic: str, texts: tuple[str, ...], sm: int) -> int:
    form, found = decode(f"{mnemonic} {', '.join(texts)}", sm).form(), 0
    for at, named, _ in form.mentions():
        found |= named if isinstance(form.operands[at], Memory | Constant) else 0
    return found


@functools.lru_cache(maxsize=1 << 16)
def commuting(instruction: Instruction) -> range:
    """The positions of the operands that can change places with no change to the result."""
    if instruction.entry.depends is not Depends.OPERANDS:
        return range(0)
    form = instruction.form()
    sources = [at for at in form.values if at >= form.destinations]
    texts = tuple(_NUMBER.sub(lambda found: "0" * found[0].isdigit(), each) for each in instruction.operands)
    for count in (3, 2):
        if len(sources) >= count:
            positions = range(sources[0], sources[0] + count)
            if _commute(instruction.mnemonic, texts[: positions.start], count, texts[positions.stop :]):
                return positions
    return range(0)


@functools.lru_cache(maxsize=1 << 12)
def _commute(mnemonic: str, before: tuple[str, ...], count: int, after: tuple[str, ...]) -> bool:
    """Whether `count` registers between those operands mean the same in each order."""

    def values(numbers: tuple[int, ...]) -> list[tree.Expr]:
        line = f"{mnemonic} {', '.join((*before, *(f'R{each}' for each in numbers), *after))}"
        return [
            tree.canonical(each.value)
            for each in decode(line, FIRST_WIDE_SM).meaning.effects
            if isinstance(each, Set)
        ]

    first = values((8, 16, 24)[:count])
    return (
        bool(first) and first == values((16, 8, 24)[:count]) and (count < 3 or first == values((8, 24, 16)))
    )


def ordered_shape(instruction: Instruction) -> str:
    """`shape`, with the operands that commute in one order."""
    if not (positions := commuting(instruction)):
        return shape(instruction)
    parts = operand_shapes(instruction)
    parts[positions.start + 1 : positions.stop + 1] = sorted(parts[positions.start + 1 : positions.stop + 1])
    return " ".join(parts)
