"""The sequences into which the compiler turns divisions and functions of floats, each given as its SASS.

An idiom is found in two steps. Its outline, the operations without their order and signs, yields candidates
for its inputs. Then the idiom is worked out on those, and must have the fingerprint of the code at hand.
"""

import functools
import itertools
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sassview.analysis.dataflow import simplify, straight, terms, wide
from sassview.analysis.dataflow.division import HIGH_PRODUCT
from sassview.analysis.dataflow.straight import Straight
from sassview.analysis.dataflow.terms import typed
from sassview.analysis.dataflow.values import Value, fingerprint, leaves, look, look_far, on_floats, same
from sassview.sass import registers
from sassview.sass.instruction import Instruction, decode
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Mode, Op
from sassview.sass.semantics.types import F32, F64, PRED, S32, U32, U64, Type
from sassview.toolchain.cancel import checkpoint

_MOST_TRIES, _MOST_CHOICES, _MOST_OPERANDS = 28, 8, 24
_FLUSHING = ("FADD", "FMUL", "FFMA", "FSETP")


class Idiom(NamedTuple):
    """Its inputs are in R0, R2, R4 and R6, and its last line writes its result."""

    inputs: tuple[Type, ...]
    meaning: Callable[..., Expr | None]  # of the inputs; None where they do not qualify
    sass: str
    result: str = ""  # a pair of registers, where the last line writes only one of them
    numbers: tuple[int, ...] = ()  # the inputs that must be constants; one is a factor of the last step


def _function(name: str) -> Callable[..., Expr]:
    return lambda *inputs: Expr(Op.FUNCTION, inputs[0].type, inputs, name)


def _operator(op: Op) -> Callable[..., Expr]:
    return lambda *inputs: Expr(op, inputs[0].type, inputs)


def _reciprocal(value: Expr) -> Expr:
    one = Expr(Op.NUMBER, value.type, (), (1 << value.type.exponent - 1) - 1 << value.type.fraction)
    return Expr(Op.DIVIDE, value.type, (one, value))


def _by_constant(a: Expr, b: Expr, reciprocal: Expr) -> Expr | None:
    if Op.NUMBER is not b.op or reciprocal.op is not Op.NUMBER:
        return None
    x, y = struct.unpack("<2f", struct.pack("<2I", b.detail, reciprocal.detail))
    return Expr(Op.DIVIDE, F32, (a, b)) if abs(x * y - 1) < 2.0**-F32.fraction else None


def _of_magnitude(op: Op) -> Callable[..., Expr | None]:
    """The estimate takes the divisor as signed, which is right only for an absolute value."""
    return lambda a, b: Expr(op, U32, (a, b)) if look_far(b).op is Op.ABSOLUTE else None


def _high_product(a_low: Expr, a_high: Expr, b_low: Expr, b_high: Expr) -> Expr | None:
    a, b = wide.joined(a_low, a_high), wide.joined(b_low, b_high)
    return Expr(Op.FUNCTION, U64, (b, a) if a.op is Op.NUMBER else (a, b), HIGH_PRODUCT)


_ESTIMATE = """I2F.U32.RP R10, R2; MUFU.RCP R10, R10; IADD3 R10, R10, 0xffffffe, RZ
    F2I.FTZ.U32.TRUNC.NTZ R11, R10; MOV R10, RZ; IADD3 R12, RZ, -R2, RZ; IMAD R13, R12, R11, RZ
    IMAD.HI.U32 R11, R11, R13, R10; IMAD.HI.U32 R11, R11, R0, RZ; IMAD R13, R11, R12, R0
    ISETP.GE.U32.AND P0, PT, R13, R2, PT; @P0 IADD3 R13, R13, R12, RZ; @P0 IADD3 R11, R11, 0x1, RZ
    ISETP.GE.U32.AND P0, PT, R13, R2, PT;"""
_QUOTIENT, _REST = f"{_ESTIMATE} @P0 IADD3 R11, R11, 0x1, RZ;", f"{_ESTIMATE} @P0 IADD3 R13, R13, R12, RZ;"
_BY_ZERO = "ISETP.NE.U32.AND P0, PT, R6, RZ, PT; @!P0 LOP3.LUT {0}, RZ, R6, RZ, 0x33, !PT"
_MAGNITUDES = "MOV R4, R0; MOV R6, R2; IABS R0, R0; IABS R2, R2;"
_NEGATED = "ISETP.GE.AND P0, PT, R4, RZ, PT; @!P0 IADD3 {0}, RZ, -{0}, RZ;"


def _signed(sass: str) -> str:
    return sass.replace("I2F.U32", "I2F")


_SIGNED_QUOTIENT = (
    f"{_MAGNITUDES} {_signed(_QUOTIENT)} LOP3.LUT R4, R4, R6, RZ, 0x3c, !PT; {_NEGATED.format('R11')}"
)
_SIGNED_REST = f"{_MAGNITUDES} {_signed(_REST)} {_NEGATED.format('R13')}"
_REFINED = "FFMA R11, R0, R4, RZ; FFMA R12, -R2, R11, R0; FFMA R10, R4, R12, R11"
_DOUBLE_RECIPROCAL = """MUFU.RCP64H R11, R3; DFMA R12, -R2, R10, 1; DFMA R12, R12, R12, R12
    DFMA R12, R10, R12, R10; DFMA R10, -R2, R12, 1; DFMA R10, R12, R10, R12;"""
_EXP2 = """FSETP.GEU.AND P0, PT, R0, -126, PT; @!P0 FMUL R0, R0, 0.5; MUFU.EX2 R0, R0; @!P0 FMUL R0, R0, R0"""
_SUBNORMAL = "FSETP.GEU.AND P0, PT, |{0}|, 1.175494350822287508e-38, PT; @!P0 FMUL {0}, {0}, 16777216;"
_LOG2 = f"{_SUBNORMAL.format('R0')} MUFU.LG2 R0, R0; @!P0 FADD R0, R0, -24;"
_EXTREME = """DSETP.{}.AND P0, P1, R0, R2, PT; SEL R10, R0, R2, P0; FSEL R11, R1, R3, P0
    @P1 LOP3.LUT R11, R3, 0x80000, RZ, 0xfc, !PT"""

# An idiom that has another inside it comes after that one.
IDIOMS = (
    Idiom((U32, U32), _operator(Op.DIVIDE), _QUOTIENT),
    Idiom((U32, U32), _operator(Op.REMAINDER), _REST),
    Idiom((U32, U32), _of_magnitude(Op.DIVIDE), _signed(_QUOTIENT)),
    Idiom((U32, U32), _of_magnitude(Op.REMAINDER), _signed(_REST)),
    Idiom((S32, S32), _operator(Op.DIVIDE), _SIGNED_QUOTIENT),
    Idiom((S32, S32), _operator(Op.REMAINDER), _SIGNED_REST),
    Idiom((U32, U32), _operator(Op.DIVIDE), f"MOV R6, R2; {_QUOTIENT} {_BY_ZERO.format('R11')}"),
    Idiom((U32, U32), _operator(Op.REMAINDER), f"MOV R6, R2; {_REST} {_BY_ZERO.format('R13')}"),
    Idiom((S32, S32), _operator(Op.DIVIDE), _SIGNED_QUOTIENT + _BY_ZERO.format("R11")),
    Idiom((S32, S32), _operator(Op.REMAINDER), _SIGNED_REST + _BY_ZERO.format("R13")),
    Idiom(
        (U32, U32, U32, U32),
        _high_product,
        """IMAD.WIDE.U32 R10, R2, R4, RZ; IMAD.WIDE.U32 R12, P0, R0, R6, R10; IMAD.WIDE.U32 R10, R0, R4, RZ
        IADD3.X R15, RZ, RZ, RZ, P0, !PT; MOV R14, R13; IADD3 RZ, P0, R11, R12, RZ
        IMAD.WIDE.U32.X R10, R2, R6, R14, P0""",
    ),
    Idiom(
        (F32, F32),
        _operator(Op.DIVIDE),
        f"MUFU.RCP R4, R2; FFMA R11, -R2, R4, 1; FFMA R4, R4, R11, R4; {_REFINED}",
    ),
    Idiom((F32, F32, F32), _by_constant, _REFINED, numbers=(1, 2)),
    Idiom(
        (F32,),
        _reciprocal,
        "MUFU.RCP R4, R0; FFMA R2, R0, R4, -1; FADD.FTZ R2, -R2, -RZ; FFMA R4, R4, R2, R4",
    ),
    Idiom(
        (F32,),
        _function("sqrtf"),
        """MUFU.RSQ R4, R0; FMUL.FTZ R3, R0, R4; FMUL.FTZ R4, R4, 0.5; FFMA R0, -R3, R3, R0
        FFMA R4, R0, R4, R3""",
    ),
    Idiom(
        (F64, F64),
        _operator(Op.DIVIDE),
        f"""MOV R10, 0x1; {_DOUBLE_RECIPROCAL} DMUL R12, R0, R10; DFMA R14, -R2, R12, R0
        DFMA R10, R10, R14, R12""",
    ),
    Idiom((F64,), _reciprocal, f"MOV R2, R0; MOV R3, R1; IADD3 R10, R3, 0x300402, RZ; {_DOUBLE_RECIPROCAL}"),
    Idiom(
        (F64,),
        _function("sqrt"),
        """MUFU.RSQ64H R7, R1; IADD3 R6, R1, -0x3500000, RZ; DMUL R2, R6, R6; DFMA R2, R0, -R2, 1
        MOV R8, RZ; MOV R9, 0x3fd80000; DFMA R8, R2, R8, 0.5; DMUL R2, R6, R2; DFMA R8, R8, R2, R6
        DMUL R10, R0, R8; IADD3 R15, R9, -0x100000, RZ; MOV R14, R8; DFMA R12, R10, -R10, R0
        DFMA R2, R12, R14, R10""",
    ),
    Idiom((F64, F64), _function("fmax"), _EXTREME.format("MAX"), "R10"),
    Idiom((F64, F64), _function("fmin"), _EXTREME.format("MIN"), "R10"),
    Idiom(
        (F32,),
        _function("expf"),
        """MOV R5, 0x3bbb989d; FFMA.SAT R4, R0, R5, 0.5; MOV R5, 0x437c0000; FFMA.RM R4, R4, R5, 12582913
        FADD R5, R4, -12583039; SHF.L.U32 R4, R4, 0x17, RZ; FFMA R5, R0, 1.4426950216293334961, -R5
        FFMA R5, R0, 1.925963033500011079e-08, R5; MUFU.EX2 R5, R5; FMUL R4, R4, R5""",
    ),
    Idiom(
        (F32,),
        _function("logf"),
        """FSETP.GEU.AND P0, PT, R0, 1.175494350822287508e-38, PT; @!P0 FMUL R0, R0, 8388608
        IADD3 R4, R0, -0x3f2aaaab, RZ; LOP3.LUT R7, R4, 0xff800000, RZ, 0xc0, !PT; IADD3 R4, R0, -R7, RZ
        I2FP.F32.S32 R7, R7; FADD R6, R4, -1; FSEL R4, RZ, -23, P0; FFMA R4, R7, 1.1920928955078125e-07, R4
        MOV R9, 0x3e055027; FFMA R9, R6, -R9, 0.14084610342979431152; FFMA R9, R6, R9, -0.12148627638816833496
        FFMA R9, R6, R9, 0.13980610668659210205; FFMA R9, R6, R9, -0.16684235632419586182
        FFMA R9, R6, R9, 0.20012299716472625732; FFMA R9, R6, R9, -0.24999669194221496582
        FFMA R9, R6, R9, 0.33333182334899902344; FFMA R9, R6, R9, -0.5; FMUL R9, R6, R9; FFMA R9, R6, R9, R6
        FFMA R4, R4, 0.69314718246459960938, R9; ISETP.GE.U32.AND P1, PT, R0, 0x7f800000, PT
        MOV R7, 0x7f800000; @P1 FFMA R4, R0, R7, +INF; FSETP.NEU.AND P0, PT, R0, RZ, PT
        FSEL R4, R4, -INF, P0""",
    ),
    Idiom(
        (F32,),
        _function("tanhf"),
        """FMUL R4, |R0|, 2.8853900432586669922; MUFU.EX2 R4, R4; FADD R4, R4, 1; MUFU.RCP R4, R4
        MOV R9, 0x3f800000; FFMA R9, R4, -2, R9; FSETP.GE.AND P0, PT, |R0|, 9.010913848876953125, PT
        FSEL R9, R9, 1, !P0; LOP3.LUT R9, R9, 0x80000000, R0, 0xb8, !PT; FMUL R11, R0, R0; MOV R10, 0x3c80f082
        FFMA R10, R11, R10, -0.052303962409496307373; FFMA R10, R11, R10, 0.1331529766321182251
        FFMA R10, R11, R10, -0.33332768082618713379; FFMA R11, R11, R10, RZ
        FSETP.GE.AND P1, PT, |R0|, 0.60000002384185791016, PT; @!P1 FFMA R9, R0, R11, R0""",
    ),
    Idiom((F32,), _function("exp2f"), _EXP2),
    Idiom((F32,), _function("__expf"), f"FMUL R0, R0, 1.4426950216293334961; {_EXP2}"),
    Idiom((F32,), _function("__log2f"), _LOG2),
    Idiom((F32,), _function("__logf"), f"{_LOG2} FMUL R0, R0, 0.69314718246459960938"),
    Idiom((F32,), _function("__sinf"), "FMUL.RZ R0, R0, 0.15915493667125701904; MUFU.SIN R0, R0"),
    Idiom((F32,), _function("__cosf"), "FMUL.RZ R0, R0, 0.15915493667125701904; MUFU.COS R0, R0"),
    Idiom((F32,), _function("rsqrtf"), f"{_SUBNORMAL.format('R0')} MUFU.RSQ R0, R0; @!P0 FMUL R0, R0, 4096"),
    Idiom(
        (F32, F32),
        _function("__fdividef"),
        f"{_SUBNORMAL.format('R2')} @!P0 FMUL R0, R0, 16777216; MUFU.RCP R2, R2; FMUL R0, R2, R0",
    ),
    Idiom(
        (F32, F32),
        _function("div_approx"),
        """FSETP.GT.AND P1, PT, |R2|, 8.50705917302346158658e+37, PT
        FSETP.GEU.AND P0, PT, |R2|, 1.175494350822287508e-38, PT; @P1 FMUL R2, R2, 0.25; @P1 FMUL R0, R0, 0.25
        @!P0 FMUL R2, R2, 16777216; @!P0 FMUL R0, R0, 16777216; MUFU.RCP R2, R2; FMUL R0, R2, R0""",
    ),
    Idiom((U32,), _function("__clz"), "FLO.U32 R0, R0; IADD3 R0, -R0, 0x1f, RZ"),
    Idiom(
        (U32,),
        lambda x: terms.add([_function("__ffs")(x), build.number(-1)]),
        "BREV R0, R0; FLO.U32.SH R0, R0",
    ),
)


@functools.cache
def _instructions(sass: str, flush: bool) -> list[Instruction]:
    lines = [each.strip() for each in sass.replace("\n", ";").split(";") if each.strip()]
    found = [decode(each, 90) for each in lines]
    for at, each in enumerate(found):
        if flush and each.opcode in _FLUSHING and "FTZ" not in each.modifiers:
            found[at] = decode(lines[at].replace(each.opcode, f"{each.opcode}.FTZ"), 90)
    return found


def _is_landmark(node: Expr) -> bool:
    """A step that the compiler has only one way to write."""
    if node.op is Op.PART:
        return node.detail == 32 and node.args[0].op in (Op.ADD, Op.MULTIPLY_WIDE)
    if node.op is Op.OR:  # the test of a DSETP.MAX or .MIN
        return node.type == PRED
    return node.op in (Op.APPROXIMATE, Op.FMA) or (node.op is Op.CONVERT and node.detail is not None)


def _worked_out(number: int, inputs: tuple[Expr, ...], flush: bool, met: set[int] | None) -> Expr | None:
    """It gives up at a landmark whose fingerprint is not among those `met` in the code at hand."""
    idiom, code = IDIOMS[number], Straight()
    for at, each in enumerate(inputs):
        code.give(2 * at, each)

    def accepts(tree: Expr) -> bool:
        return met is None or not _is_landmark(node := terms.bare(tree)) or fingerprint(node) in met

    result = code.run(_instructions(idiom.sass, flush), accepts)
    return (
        code.read(build.register(registers.BIT_OF[idiom.result], U64)) if result and idiom.result else result
    )


@functools.cache
def _outline(number: int) -> tuple[Expr, tuple[Value, ...]]:
    checkpoint()
    holes = [straight.unknown(each) for each in IDIOMS[number].inputs]
    found = _worked_out(number, tuple(each.leaf() for each in holes), False, None)
    assert found is not None
    return look(found), tuple(holes)


@functools.cache
def _ending_with(op: Op, functions: frozenset[str] | None) -> list[int]:
    """Without those that use another of MUFU's functions."""
    return [
        number
        for number, each in reversed(list(enumerate(IDIOMS)))
        if functions is None or functions.issuperset(re.findall(r"MUFU\.(\w+)", each.sass))
        if _outline(number)[0].op is op
    ]


def _passes_through(node: Expr) -> bool:
    """Signs and sums of integers come in too many spellings to be part of an outline."""
    return node.op in (Op.NEGATE, Op.ABSOLUTE, Op.NOT) or (
        node.op in (Op.ADD, Op.MULTIPLY) and not on_floats(node)
    )


def _operands(node: Expr, see: Callable[[Expr], Expr]) -> list[Expr]:
    found = list(node.args)
    for each in found:
        if _passes_through(inner := see(each)) and len(found) < _MOST_OPERANDS:
            found += inner.args
    return found


class _Candidates:
    """Lays an outline over a tree, and notes what lies under each of its inputs."""

    def __init__(self, holes: tuple[Value, ...]) -> None:
        self.holes, self.found = holes, defaultdict[Value, list[tuple[float, Expr]]](list)
        self.landmarks: list[Expr] = []
        self._fitted: dict[tuple[int, int], bool] = {}

    def fits(self, outline: Expr, node: Expr) -> bool:
        if outline.op is not node.op or (
            outline.op in (Op.APPROXIMATE, Op.FUNCTION) and outline.detail != node.detail
        ):
            return False
        if (key := (id(outline), id(node))) not in self._fitted:
            self._fitted[key] = self._fits(outline, _operands(node, look_far))
            self.landmarks += [node] * _is_landmark(node)
        return self._fitted[key]

    def _fits(self, outline: Expr, operands: list[Expr]) -> bool:
        wanted, nodes = list(map(look, _operands(outline, look))), list(map(look_far, operands))
        explained: list[Expr] = []
        for each in wanted:
            is_word = each.op is Op.PART and look(each.args[0]).op is Op.VALUE
            if not each.args or _passes_through(each) or is_word:
                continue
            fitting = [node for node in nodes if self.fits(each, node)]  # each yields candidates
            # With a number for an input, the compiler has done some of the steps itself.
            if not fitting and not self._may_be_folded(each, nodes):
                return False
            explained += fitting
        for each in wanted:
            if each.op is Op.VALUE and each.detail in self.holes:
                # An input is the surer, the fewer other operands could be it.
                for at, (one, node) in enumerate(zip(operands, nodes, strict=True)):
                    if one.type.bits == each.type.bits:
                        is_taken = any(node is other for other in explained)
                        rivals = max(1, len(nodes) - len(explained)) + at / _MOST_OPERANDS
                        weight = 0 if is_taken else rivals**-2
                        self.found[each.detail].append((weight, one))
        return True

    @staticmethod
    def _may_be_folded(outline: Expr, nodes: list[Expr]) -> bool:
        return outline.op is Op.COMPARE and any(each.op is Op.COMPARE for each in nodes)


def _choices(seen: list[tuple[float, Expr]], kind: Type, is_here: Callable[[Value], bool]) -> list[Expr]:
    """The likeliest first."""
    by_print, weights = dict[int, Expr](), defaultdict[int, float](float)
    for weight, each in seen:
        if all(map(is_here, leaves(each))):
            by_print.setdefault(key := fingerprint(each), typed(each, kind))
            weights[key] += weight
    found = [by_print[key] for key in sorted(by_print, key=weights.__getitem__, reverse=True)]
    opposites = map(terms.negate, found) if kind.is_float else ()
    return found + [each for each in opposites if fingerprint(each) not in by_print]


def _tries(idiom: Idiom, choices: list[list[Expr]]) -> Iterator[tuple[tuple[Expr, ...], Expr]]:
    """Inputs, the likeliest first, each with what the idiom would mean."""
    for ranks in sorted(
        itertools.product(*(range(min(_MOST_CHOICES, len(each))) for each in choices)), key=sum
    ):
        inputs = tuple(each[at] for each, at in zip(choices, ranks, strict=True))
        is_varied = len(inputs) < 4 or len({each for each in inputs if each.op is not Op.NUMBER}) == sum(
            each.op is not Op.NUMBER for each in inputs
        )
        if is_varied and (meant := idiom.meaning(*inputs)):
            yield inputs, meant


def _match(number: int, tree: Expr, node: Expr, is_here: Callable[[Value], bool]) -> Expr | None:
    idiom, (outline, holes) = IDIOMS[number], _outline(number)
    if idiom.numbers and not any(look(each).op is Op.NUMBER for each in node.args[:2]):
        return None
    candidates = _Candidates(holes)
    if outline.type.bits != node.type.bits or not candidates.fits(outline, node):
        return None
    flush = any(isinstance(each.detail, Mode) and each.detail.flush for each in (node, *map(look, node.args)))
    for hole in (holes[at] for at in idiom.numbers):  # or any chain of FMAs has hundreds of tries
        candidates.found[hole] = [each for each in candidates.found[hole] if look(each[1]).op is Op.NUMBER]
        if not candidates.found[hole]:
            return None
    choices = [
        _choices(candidates.found[each], kind, is_here)
        for each, kind in zip(holes, idiom.inputs, strict=True)
    ]
    met = set(map(fingerprint, candidates.landmarks))
    for inputs, meant in itertools.islice(_tries(idiom, choices), _MOST_TRIES):
        checkpoint()
        results = (_worked_out(number, inputs, each, met) for each in {False, flush})
        if any(each and same(each, tree) for each in results):
            return meant
    return None


def recognised(
    tree: Expr, is_here: Callable[[Value], bool], functions: frozenset[str] | None = None
) -> Expr | None:
    """What it means, if it is the last step of an idiom. `is_here` tells which values the result may name.

    `functions` has the modifiers of all MUFUs in the code.
    """
    node = terms.bare(tree)
    for number in _ending_with(node.op, functions):
        if found := _match(number, tree, node, is_here):
            return typed(found, tree.type)
    if node.op is not Op.FMA or node.type != F32:
        return None
    # The compiler fuses an idiom's last product with a sum.
    found = recognised(Expr(Op.MULTIPLY, F32, node.args[:2], node.detail), is_here, functions)
    return found and typed(simplify.reduced(Expr(Op.ADD, F32, (found, node.args[2]), node.detail)), tree.type)
