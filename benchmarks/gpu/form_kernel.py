"""A kernel for sm_90 that loads a sample, runs one instruction, and stores all that it may have written.

`expected` works out the same from the instruction's meaning.
"""

import hashlib
from types import SimpleNamespace

import numpy as np

from benchmarks.gpu import samples
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.numbers import lanes, operations
from sassview.sass.numbers.compiled import Compiled, compiled
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.tree import Expr, Op

RZ, CONSTANT_AT, CONSTANT = 255, 0x228, 0xC0490FDB_3FB8AA3B
OUTPUT_WORDS = 12
# The sample's word for each register. R8 to R15 take the results.
_GENERAL = {8 + at: 8 + at for at in range(8)} | {16 + at: at for at in range(32)}
_UNIFORM = {first + at: _GENERAL[first + at] for first in (8, 16, 32, 40) for at in range(2)}
LOADED = sum(1 << bit for bit in _GENERAL) | sum(1 << registers.UGPR.base + each for each in _UNIFORM)
LOADED |= registers.PREDICATES
STORED = registers.GPR.span(8, 8) | registers.UGPR.span(8, 2) | registers.PREDICATES
_UNIFORM_OPERAND, _NO_PREDICATES, _WIDE, _PLAIN = 1 << 91, 7 << 81 | 0xF << 87, 1 << 72 | 6 << 73, 1 << 84
# The kernel whose code is replaced. It only has to own enough registers and room.
HOST = """extern "C" __global__ void form(volatile int *in, volatile int *out, long shift, long bits) {
    int held[128];
    for (int at = 0; at < 128; ++at) held[at] = in[at];
    for (int at = 0; at < 128; ++at) out[at] = held[127 - at];
}"""


def encoding(
    opcode: int, d: int = 0, a: int = 0, b: int = 0, c: int = 0, more: int = 0, loads: bool = False
) -> int:
    """Each instruction stalls for as long as it can, and waits for the last load."""
    control = 15 | (0 if loads else 7) << 5 | 7 << 8 | 1 << 11
    return opcode | 7 << 12 | d << 16 | a << 24 | b << 32 | c << 64 | more | control << 105


def around() -> tuple[list[int], list[int]]:
    """The instructions before and after the one that is checked."""
    nop = encoding(0x918)
    before = [
        encoding(0x919, 0, more=0x21 << 72, loads=True),  # S2R R0, SR_TID.X
        encoding(0x919, 1, more=0x25 << 72, loads=True),  # S2R R1, SR_CTAID.X
        *(encoding(0xB82, 2 + 2 * at, RZ, 0x210 + 8 * at << 6, more=5 << 73, loads=True) for at in range(3)),
        encoding(0x824, 0, 1, 32, 0, _NO_PREDICATES),  # IMAD R0, R1, 32, R0
        encoding(0x219, 0, RZ, 6, 0, 3 << 73 | 1 << 76 | 1 << 80),  # R0 >>= shift
        encoding(0x825, 2, 0, 4 * samples.WORDS, 2, _NO_PREDICATES),  # IMAD.WIDE
        encoding(0x825, 4, 0, 4 * OUTPUT_WORDS, 4, _NO_PREDICATES),
        *(
            encoding(
                0x381, register, 2, 4 * word << 8, more=_WIDE | 7 << 81 | _PLAIN, loads=True
            )  # LDG.E.128
            for register, word in (_GENERAL | {48: samples.PREDICATES}).items()
            if not register % 4
        ),
        *(encoding(0x2CA, each, each, more=7 << 81) for each in (*_UNIFORM, 49)),  # R2UR
        encoding(0x804, 0, 48, 0x7F),  # R2P
        nop,
        encoding(0x884, 0, 49, 0x7F, more=_UNIFORM_OPERAND),  # UR2UP
        nop,
    ]
    after = [
        *[nop] * 100,  # it sets no scoreboard
        encoding(0x803, 16, RZ, 0x7F),  # P2R
        encoding(0x883, 10, 63, 0x7F, more=_UNIFORM_OPERAND),  # UP2UR
        nop,
        *(encoding(0xC02, 17 + at, 0, 8 + at, more=0xF << 72 | _UNIFORM_OPERAND) for at in range(3)),  # MOV
        *(
            encoding(0x386, 0, 4, 8 + 4 * at | 16 * at << 8, more=_WIDE | _PLAIN) for at in range(3)
        ),  # STG.E.128
        encoding(0x94D, more=7 << 87),  # EXIT
    ]
    return before, after


def is_uniform(instruction: Instruction) -> bool:
    """Such an instruction gets a whole warp for each sample."""
    return instruction.opcode.startswith("U")


def digest(outputs: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(outputs, "<u4").tobytes()).hexdigest()[:16]


def _initial(uniform: bool) -> dict[int, np.ndarray]:
    own = samples.all_samples().T.copy()
    first = own if uniform else np.repeat(own[:, ::32], 32, 1)
    held = {bit: own[word] for bit, word in _GENERAL.items()}
    held |= {registers.UGPR.base + number: first[word] for number, word in _UNIFORM.items()}
    for file, word in (
        (registers.PRED, own[samples.PREDICATES]),
        (registers.UPRED, first[samples.PREDICATES + 1]),
    ):
        held |= {file.base + number: (word >> number & 1).astype(bool) for number in range(7)}
    return held


_INITIAL = {uniform: _initial(uniform) for uniform in (False, True)}


def _leaf(node: Expr, *_: Compiled) -> Compiled:
    if node.op is Op.REGISTER:
        words = range(node.detail, node.detail + node.type.words)
        return lambda state: operations.from_words([state.held[bit] for bit in words], node.type)
    if node.op is Op.SPECIAL:
        return lambda _: np.arange(samples.COUNT, dtype=np.uint32) % 32
    bits = CONSTANT >> 8 * (node.args[0].detail - CONSTANT_AT) & node.type.mask
    return compiled(Expr(Op.NUMBER, node.type, (), bits), _leaf)


def expected(instruction: Instruction) -> np.ndarray:
    """The output words, by word and sample."""
    state = SimpleNamespace(held=_INITIAL[is_uniform(instruction)], active=np.ones(samples.COUNT, bool))
    meaning, held = instruction.meaning, dict(state.held)
    with np.errstate(all="ignore"):
        state.active = state.active & compiled(meaning.guard, _leaf)(state)
        in_warp = np.repeat(lanes.ballot(state.active) != 0, 32)
        for target, value in (each for each in meaning.effects if isinstance(each, Set)):
            writing = in_warp if registers.FILE_OF[target.detail].prefix[0] == "U" else state.active
            for bit, word in enumerate(
                operations.as_words(compiled(value, _leaf)(state), target.type), target.detail
            ):
                held[bit] = np.where(writing, word, held[bit])
    general, uniform = (
        sum(held[file.base + number].astype(np.uint32) << number for number in range(7))
        for file in (registers.PRED, registers.UPRED)
    )
    results = [held[bit] for bit in range(8, 16)]
    return np.stack(
        [*results, general, held[registers.UGPR.base + 8], held[registers.UGPR.base + 9], uniform]
    )
