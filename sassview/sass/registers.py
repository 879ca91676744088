"""Register sets as integers: one bit per register, the register files side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class RegisterFile:
    """A register file, and the bits that it takes in a register set."""

    title: str
    prefix: str
    base: int
    size: int

    @cached_property
    def mask(self) -> int:
        return self.span(0, self.size)

    def name(self, number: int) -> str:
        return f"{self.prefix}{number}" if self.size > 1 else self.prefix

    def span(self, first: int, count: int) -> int:
        """The set of `count` registers from number `first`, cut off at the end of the file."""
        return ((1 << max(0, min(count, self.size - first))) - 1) << (self.base + first)

    def extent(self, registers: int) -> int:
        """One more than the highest number that the set has in this file."""
        return ((registers & self.mask) >> self.base).bit_length()


GPR = RegisterFile("GPR", "R", 0, 255)
PRED = RegisterFile("PRED", "P", 256, 7)
UPRED = RegisterFile("UPRED", "UP", 264, 7)
UGPR = RegisterFile("UGPR", "UR", 272, 255)
BARRIER = RegisterFile("BARRIER", "B", 528, 16)  # convergence barriers, from sm_70
CC = RegisterFile("CC", "CC", 545, 1)  # the condition code, before sm_70
FILES = (GPR, PRED, UGPR, UPRED, BARRIER, CC)
BITS = 552
PREDICATES = PRED.mask | UPRED.mask
CONTROL_STATE = BARRIER.mask | CC.mask
STACK_POINTER = GPR.span(1, 1)

NAMES = {file.base + number: file.name(number) for file in FILES for number in range(file.size)}
BIT_OF = {name: bit for bit, name in NAMES.items()}
FILE_OF = {file.base + number: file for file in FILES for number in range(file.size)}


def bits(registers: int) -> Iterator[int]:
    while registers:
        lowest = registers & -registers
        yield lowest.bit_length() - 1
        registers ^= lowest


def names(registers: int) -> list[str]:
    return [NAMES[bit] for bit in bits(registers)]


def summary(registers: int) -> str:
    """`R0, R4–R7, P1`."""
    runs: list[list[int]] = []
    for bit in bits(registers):
        if runs and runs[-1][1] == bit - 1:
            runs[-1][1] = bit
        else:
            runs.append([bit, bit])
    return ", ".join(NAMES[a] if a == b else f"{NAMES[a]}–{NAMES[b]}" for a, b in runs)
