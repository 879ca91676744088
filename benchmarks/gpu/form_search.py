"""Finds sm_90's forms on registers alone: `python -m benchmarks.gpu.form_search FORMS.txt CUBIN...`.

It changes the bits of an encoding and asks nvdisasm what it is then. Each mnemonic is kept, and each kind of
operand in each position. The GPU also checks fields that the text does not show, so those are filled as the
compiler fills them in the cubins, which are those of tests/kernels/meanings.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.gpu import form_kernel, samples
from benchmarks.gpu.form_kernel import RZ
from sassview.sass.instruction import Instruction, decode
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Depends
from sassview.sass.semantics.tree import WARP_OPS, Op

_MODIFIER_BITS = [38, 39, *range(54, 64), *range(72, 101), *range(64, 72)]
_IMMEDIATES = [
    *samples.INTEGER_EDGES,
    *samples.float_edges("f32"),
    0x3C00BC01,
    0x7E000001,
    0x5410,
    0xB7A2,
    3,
    5,
]
_NOT_REPEATABLE = (Op.SYMBOL, Op.NEXT, Op.IN_SPACE, Op.BARRIER_RESULT)
_HIDDEN_BITS = [*range(16, 104)]
_ROUNDS = 6


def disassembled(words: Iterable[int], target: str = "SM90a", nvdisasm: str = "nvdisasm") -> dict[int, str]:
    """nvdisasm names every encoding that it refuses, and prints none until those are gone."""
    left = list(dict.fromkeys(words))
    with tempfile.NamedTemporaryFile() as file:
        while True:
            Path(file.name).write_bytes(b"".join(each.to_bytes(16, "little") for each in left))
            done = subprocess.run(
                [nvdisasm, "-ndf", "-b", target, file.name], capture_output=True, text=True, check=False
            )
            refused = {int(each, 16) // 16 for each in re.findall(r"at address 0x(\w+)", done.stderr)}
            if not refused:
                lines = re.findall(r"/\*(\w{4,})\*/\s+(.*?)\s*;", done.stdout)
                return {left[int(at, 16) // 16]: text for at, text in lines}
            left = [each for at, each in enumerate(left) if at not in refused]


def instruction_of(word: int, text: str) -> Instruction:
    return decode(text, 90, literal=word >> 32 & 0xFFFFFFFF)


def _can_run(word: int, instruction: Instruction) -> bool:
    meaning = instruction.meaning
    targets = [
        each.target for each in meaning.effects if isinstance(each, Set) and each.target.op is Op.REGISTER
    ]
    if not targets or len({each.detail for each in targets}) != len(meaning.effects):
        return False
    if any(
        (each.bank, each.address.terms, each.address.offset) != (0, (), form_kernel.CONSTANT_AT)
        for each in instruction.constants
    ):
        return False
    # nvdisasm prints a second predicate as the first, where that is PT. No compiler makes this.
    if instruction.opcode.endswith(("IADD3", "VIMNMX")) and word >> 81 & 7 == 7 != word >> 84 & 7:
        return False
    undefined = "SP" in instruction.modifiers  # on random sparsity data
    foreign = "S2" in instruction.opcode or any(each.op in _NOT_REPEATABLE for each in meaning.nodes())
    outside = instruction.reads & ~form_kernel.LOADED or instruction.writes & ~form_kernel.STORED
    return not (undefined or foreign or outside or "reuse" in instruction.text)


def _traits(instruction: Instruction) -> list[tuple[object, ...]]:
    """The mnemonic comes first."""

    def kind(text: str) -> str:
        return re.sub(r"0x\w+|(?<![\w.])\d[\d.e+-]*|INF|[QS]NAN", "#", re.sub(r"(?<=[RP])\d+", "", text))

    kinds = list(map(kind, instruction.operands))
    operands = [(instruction.opcode, len(kinds), *each) for each in enumerate(kinds)]
    varied = (
        not any(mark in each for each in kinds for mark in "Z[")
        and "#" not in kinds[: 4 - 2 * ("LEA" in instruction.opcode)]
    )
    by_modifier = [
        (instruction.opcode, each, sign)
        for each in instruction.modifiers
        for sign in "-~|#["
        if any(sign in one for one in kinds)
    ]
    return [(instruction.mnemonic, len(kinds), varied), *operands, *by_modifier]


def _neighbours(word: int, chance: random.Random) -> Iterator[int]:
    yield from (word ^ 1 << bit for bit in _MODIFIER_BITS)
    for _ in range(12):
        yield word ^ sum(1 << bit for bit in chance.sample(_MODIFIER_BITS[10:32], chance.randint(2, 4)))
    yield from (word | field << first for first in (24, 32, 64) for field in (RZ, 63))
    yield from (word | 7 << first for first in (77, 81, 84, 87))
    for variant in range(1, 8):  # where the immediate, the constant or the uniform register stands
        other = word & ~(7 << 9 | 0xFFFFFFFF << 32 | 1 << 91) | variant << 9
        for value in (1, 32, chance.choice(_IMMEDIATES), form_kernel.CONSTANT_AT << 6):
            yield from (other | value << 32 | uniform << 91 for uniform in (0, 1))


def _search() -> dict[int, str]:
    chance, base = random.Random(0), form_kernel.encoding(0, 8, 16, 32, 40)
    waiting = [base | opcode | chance.getrandbits(20) << 72 for opcode in range(1 << 12) for _ in range(24)]
    waiting += [base | opcode | uniform << 91 for opcode in range(1 << 12) for uniform in (0, 1)]
    known, seen, explored, found = set[str](), set[object](), set[object](), {}
    for _ in range(_ROUNDS):
        chance.shuffle(waiting)
        lines, waiting = disassembled(waiting), []
        for text, word in {text: word for word, text in lines.items() if text not in known}.items():
            instruction = instruction_of(word, text)
            if (
                instruction.entry.depends not in (Depends.OPERANDS, Depends.WARP)
                or not instruction.entry.lift
            ):
                continue
            mnemonic, *others = traits = _traits(instruction)
            # A mnemonic counts once it has run on registers, whose values are varied.
            is_new = (mnemonic not in seen and mnemonic[-1]) or not seen.issuperset(others)
            if kept := is_new and _can_run(word, instruction):
                found[word] = text
                seen.update(traits)
            if kept or mnemonic not in explored:
                explored.add(mnemonic)
                waiting += _neighbours(word, chance)
        known.update(lines.values())
    return found


def _hidden(forms: dict[int, str]) -> dict[int, int]:
    """For each encoding, the bits that do not show in its text."""
    flipped = disassembled(word ^ 1 << bit for word in forms for bit in _HIDDEN_BITS)
    return {
        word: sum(1 << bit for bit in _HIDDEN_BITS if flipped.get(word ^ 1 << bit) == text)
        for word, text in forms.items()
    }


def _as_compiled(forms: dict[int, str], cubins: list[str]) -> dict[int, str]:
    listed = "".join(subprocess.check_output(["cuobjdump", "-sass", each], text=True) for each in cubins)
    halves = re.findall(r"/\* 0x(\w{16}) \*/\s+/\* 0x(\w{16}) \*/", listed)
    real = {(int(low, 16) & 0xFFF, int(high, 16) >> 8 & 0x7FFFF): int(high + low, 16) for low, high in halves}
    opcodes = {word & 0x1FF for word in forms}
    ones, known = Counter[int](), Counter[int]()
    for word, hidden in _hidden(
        disassembled(each for each in real.values() if each & 0x1FF in opcodes)
    ).items():
        for key in (word & 0x1FF, word & 0xFFF):
            ones[key] |= word & hidden
            known[key] |= hidden
    mended = {}
    for word, hidden in _hidden(forms).items():
        usual = (63 if forms[word].startswith("U") else RZ) * (1 << 24 | 1 << 64) | 7 << 81 | 7 << 84
        for key in (word & 0x1FF, word & 0xFFF):
            usual = usual & ~known[key] | ones[key]
        mended[word & ~hidden | usual & hidden] = forms[word]
    return {word: text for word, text in disassembled(mended).items() if text == mended[word]}


def find(cubins: list[str]) -> dict[int, str]:
    """What depends on the active lanes also runs under a guard."""
    found = _as_compiled(_search(), cubins)
    some_lanes = WARP_OPS - {Op.SHUFFLE, Op.MMA, Op.TRANSPOSE, Op.WIDEN_MATRIX}
    guarded = [
        word ^ 1 << 12
        for word, text in found.items()
        if any(node.op in some_lanes for node in instruction_of(word, text).meaning.nodes())
    ]
    return dict(sorted((found | disassembled(guarded)).items(), key=lambda each: each[1]))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(
        "".join(f"{word:032x} {text}\n" for word, text in find(sys.argv[2:]).items())
    )
