"""Copies and choices between registers, and reads of special registers and constant memory."""

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.operands import Constant, Special
from sassview.sass.semantics import build, integer, layouts, memory, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set, Space
from sassview.sass.semantics.entry import Access, Action, Category, Depends, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, B64, PRED, U32, U64

_ALL_FOUR = 0xF


def _move_layout(form: Form) -> None:
    """A mask chooses threads in each group of four, and the others keep what they had."""
    layouts.wide_by_modifier(form)
    if len(form.operands) == 3 and form.immediate(2) != _ALL_FOUR:
        form.extra_reads = form.roles()[1]


@Entry(
    "MOV",
    "Copies a value into a register.",
    integer.light_unless_wide,
    _move_layout,
    uniform=True,
    before_volta=True,
    modifiers={"SPILL": "saves a uniform register"},
)
@Entry("MOV32I", "Puts a 32-bit constant into a register.", None, _move_layout, before_volta=True)
def _move(r: Reader) -> list[Set]:
    require(len(r.sources) in (1, 2), "this number of operands")
    r.take("SPILL")
    value = r.value(r.sources[0], B64 if r.take("64") else B32)
    if r.sources[1:] and (mask := r.whole(r.sources[1])) != _ALL_FOUR and (old := r.target(value.type)):
        in_quad = build.both(build.special("SR_LANEID"), number(3))
        value = build.select(build.part(build.shift_right(number(mask), in_quad), 0, PRED), value, old)
    return r.set(value)


@Entry(
    "SEL",
    "Takes the first value if the predicate is true, and else the second.",
    integer.light_unless_wide,
    layouts.wide_by_modifier,
    uniform=True,
    before_volta=True,
)
def _select(r: Reader) -> list[Set]:
    kind = B64 if r.take("64") else B32
    return r.set(build.select(r.test(), *r.values(kind, kind)))


def is_counter(operand: str) -> bool:
    """Whether it is a special register that changes by itself."""
    return operand.startswith(("SR_CLOCK", "SR_GLOBALTIMER", "SR_PM"))


def _pair_layout(form: Form) -> None:
    if not form.has("32") and form.sm >= FIRST_WIDE_SM:
        form.widen(2)


@Entry("S2R", "Reads a special register, such as the thread's index.", "special", before_volta=True)
@Entry("S2UR", "Reads a special register into a uniform register.", "constant")
@Entry(
    "CS2R",
    "Reads a fast special register, such as the clock; with SRZ, it clears registers.",
    "alu",
    _pair_layout,
    before_volta=True,
)
@Entry(
    "CS2UR",
    "Reads a fast special register, such as the clock, into uniform registers.",
    "uniform",
    _pair_layout,
)
def _read_special(r: Reader) -> list[Set]:
    r.take("32")
    name, kind = r.word(r.positions(1)[0]), U64 if r.form.widths.get(0) == 2 else U32
    return r.set(number(0, kind) if name == "SRZ" else build.special(name, kind))


_CONSTANT = (Access(Space.CONSTANT, Action.LOAD),)


@Entry(
    "LDC",
    "Loads from constant memory, which also holds the kernel's parameters.",
    "constant",
    memory.layout,
    Category.CONSTANT,
    accesses=_CONSTANT,
    size=memory.size,
    before_volta=True,
)
@Entry(
    "ULDC",
    "Loads from constant memory into uniform registers.",
    "uniform",
    memory.layout,
    Category.CONSTANT,
    accesses=_CONSTANT,
    size=memory.size,
)
@Entry(
    "LDCU",
    "Loads from constant memory into uniform registers.",
    "uniform_constant",
    memory.layout,
    Category.CONSTANT,
    accesses=_CONSTANT,
    size=memory.size,
)
def _load_constant(r: Reader) -> list[Set]:
    kind, [at] = memory.data_type(r), r.positions(1)
    require(isinstance(r.form.operands[at], Constant), f"the operand {r.form.operands[at].text}")
    word = r.value(at, B32)
    value = Expr(Op.CONSTANT, kind, word.args, word.detail)
    return r.set(value if kind.bits >= 32 else build.convert(value, types.integer(32, kind.is_signed)))


@Entry(
    "RPCMOV",
    "Moves a value to or from the saved program counter.",
    None,
    layouts.wide_by_modifier,
    depends=Depends.ANYTHING,
)
def _move_saved_counter(r: Reader) -> list[Set]:
    """The compiler also uses it as a spare register."""
    [source] = r.positions(1)
    require(r.take("32"))
    if isinstance(r.form.operands[source], Special):
        return r.set(build.special(r.word(source, "Rpc.LO", "Rpc.HI")))
    return [Set(build.special(r.word(0, "Rpc.LO", "Rpc.HI")), r.value(source, U32))]


def _address_layout(form: Form) -> None:
    form.widen(2)


Entry("MOV64IUR", "Copies a 64-bit value into a pair of registers.", None, None).add()
Entry(
    "GETLMEMBASE",
    "Reads the address at which local memory starts.",
    None,
    _address_layout,
    depends=Depends.ANYTHING,
).add()
