"""Logic on predicates, their way to and from registers, and what all comparisons share."""

from sassview.sass import registers
from sassview.sass.form import Form
from sassview.sass.operands import Predicate
from sassview.sass.semantics import build, layouts
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op, Relation
from sassview.sass.semantics.types import B8, PRED, S32, U32

ORDERED = {"LT": build.LESS, "EQ": build.EQUAL, "LE": build.AT_MOST, "GT": build.GREATER}
ORDERED |= {"NE": build.UNEQUAL, "GE": build.AT_LEAST, "F": Relation(), "T": Relation(True, True, True, True)}
RELATIONS = ORDERED | {
    f"{name}U": each._replace(unordered=True) for name, each in ORDERED.items() if name[1:]
}
RELATIONS |= {"NUM": Relation(True, True, True), "NAN": Relation(unordered=True)}
JOINS = {"AND": Op.AND, "OR": Op.OR, "XOR": Op.XOR}
_BYTES = {"B1": 8, "B2": 16, "B3": 24}


def joined(r: Reader, *outcomes: Expr) -> list[Expr]:
    """Each with the first predicate among the sources."""
    join, other = r.choose(JOINS), r.test()
    return [build.bitwise(join, each, other) for each in outcomes]


@Entry(
    "PLOP3",
    "Combines three predicates by a truth table.",
    "alu",
    layouts.two_results,
    uniform=True,
)
def _logic(r: Reader) -> list[Set]:
    """Each result has its own table. A register stands for its sign."""

    def test(at: int) -> Expr:
        if isinstance(r.form.operands[at], Predicate):
            return r.predicate(at)
        require(r.suffixes(at) == ("SIGN",))
        return build.compare(build.LESS, r.value(at, S32), number(0, S32))

    require(r.take("LUT") and len(r.form.operands) == 7)
    inputs = tuple(map(test, (2, 3, 4)))
    return r.set(None, *(Expr(Op.LOGIC, PRED, inputs, r.whole(at) & 0xFF) for at in (5, 6)))


def _file(form: Form) -> registers.RegisterFile:
    return registers.UPRED if form.opcode.startswith("U") else registers.PRED


def _masked(form: Form) -> int:
    if any(operand.text == "CC" for operand in form.operands):
        return 0
    mask, file = form.immediate(-1), _file(form)
    return file.mask if mask is None else mask << file.base & file.mask


def _pack_layout(form: Form) -> None:
    form.extra_reads = _masked(form)


def _unpack_layout(form: Form) -> None:
    form.extra_writes = _masked(form)


@Entry(
    "P2R", "Packs the predicates that the mask names into a register.", "alu", _pack_layout, before_volta=True
)
@Entry(
    "UP2UR",
    "Packs the uniform predicates that the mask names into a uniform register.",
    "uniform",
    _pack_layout,
)
def _pack(r: Reader) -> list[Set]:
    require(len(r.sources) in (1, 3), "this number of operands")
    r.word(r.sources[0], "PR", "UPR")
    others, mask = (r.value(at, U32) for at in r.sources[1:]) if r.sources[1:] else (number(0), number(0xFF))
    first, base = number(r.choose(_BYTES, 0)), _file(r.form).base
    flags = (
        build.register(bit, PRED) if r.form.extra_reads >> bit & 1 else build.FALSE
        for bit in range(base, base + 7)
    )
    packed, mask = build.join(*flags, kind=U32), build.both(mask, number(0xFF))
    packed = packed if mask.number else build.both(packed, mask)
    kept = build.both(others, build.invert(build.shift_left(mask, first)))
    return r.set(build.either(kept, build.shift_left(packed, first)))


@Entry(
    "R2P",
    "Sets the predicates that the mask names from a register's bits.",
    "alu",
    _unpack_layout,
    before_volta=True,
)
@Entry(
    "UR2UP",
    "Sets the uniform predicates that the mask names from a uniform register's bits.",
    "uniform",
    _unpack_layout,
)
def _unpack(r: Reader) -> list[Set]:
    require(len(r.sources) in (1, 2), "this number of operands")
    r.word(0, "PR", "UPR")
    if r.sources[1:]:
        r.whole(r.sources[1])
    byte, base = r.narrow(r.sources[0], B8), _file(r.form).base
    return [
        Set(build.register(bit, PRED), build.part(byte, bit - base, PRED))
        for bit in registers.bits(r.form.extra_writes)
    ]
