"""Work across the lanes of a warp."""

from sassview.sass.form import Form
from sassview.sass.semantics import build, layouts
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Category, Depends, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op
from sassview.sass.semantics.types import B32, F32, PRED, S32, U32, U64

_REDUCTIONS = {"SUM": Op.ADD, "MIN": Op.MINIMUM, "MAX": Op.MAXIMUM, "OR": Op.OR, "XOR": Op.XOR}
ACTIVE_LANES = Expr(Op.BALLOT, U32, (build.TRUE,))


@Entry(
    "SHFL",
    "Reads a register of another thread in the warp.",
    "shuffle",
    layouts.predicates_before_result,
    Category.EXCHANGE,
    Depends.WARP,
    before_volta=True,
)
def _shuffle(r: Reader) -> list[Set]:
    how = r.named("IDX", "UP", "DOWN", "BFLY").lower()
    value, *choice = r.values(B32, U32, U32)
    lane = Expr(Op.SOURCE_LANE, U32, tuple(choice), how)
    return r.set(build.node(Op.SHUFFLE, value, lane), Expr(Op.IN_RANGE, PRED, tuple(choice), how))


def _vote_layout(form: Form) -> None:
    form.destinations = len(form.operands) - 1


@Entry(
    "VOTE",
    "Gathers a predicate from the warp's active threads, as a mask and as one answer.",
    "alu",
    _vote_layout,
    Category.EXCHANGE,
    Depends.WARP,
    before_volta=True,
)
@Entry(
    "VOTEU",
    "Gathers a predicate from the warp's active threads, into a uniform register and predicate.",
    "uniform",
    _vote_layout,
    Category.EXCHANGE,
    Depends.WARP,
)
def _vote(r: Reader) -> list[Set]:
    how, test = r.choose({"ALL": "all", "ANY": "any", "EQ": "equal"}), r.test()
    return r.set(Expr(Op.BALLOT, U32, (test,)) if r.results else None, Expr(Op.VOTE, PRED, (test,), how))


def _match_layout(form: Form) -> None:
    layouts.predicates_before_result(form)
    if form.has("U64"):
        form.widen(1, 2)


@Entry(
    "MATCH",
    "Finds the threads of the warp that hold the same value.",
    "shuffle",
    _match_layout,
    Category.EXCHANGE,
    Depends.WARP,
)
def _match(r: Reader) -> list[Set]:
    same = Expr(Op.MATCH, U32, tuple(r.values(U64 if r.take("U64") else U32)))
    if r.named("ANY", "ALL") == "ANY":
        return r.set(same)
    all_agree = build.compare(build.EQUAL, same, ACTIVE_LANES)
    return r.set(build.select(all_agree, same, number(0)), all_agree)


@Entry(
    "REDUX",
    "Reduces an integer over the warp, into a uniform register; if no operation is named, by bitwise AND.",
    "redux",
    category=Category.EXCHANGE,
    depends=Depends.WARP,
    forms={
        "([SU]32)?": "Takes the bitwise AND of a value over the warp, into a uniform register; "
        "AND is not printed."
    },
)
@Entry(
    "CREDUX",
    "Takes the smallest or largest of a value over the warp, into a uniform register.",
    "redux",
    category=Category.EXCHANGE,
    depends=Depends.WARP,
)
def _reduce(r: Reader) -> list[Set]:
    [value] = r.values(r.choose({"S32": S32, "U32": U32, "F32": F32}, U32))
    if not value.type.is_float:
        return r.set(build.node(Op.REDUCE, value, detail=(r.choose(_REDUCTIONS, Op.AND), None)))
    name = r.named("MIN", "MAX", "MINABS", "MAXABS")
    value = build.node(Op.ABSOLUTE, value) if name.endswith("ABS") else value
    return r.set(build.node(Op.REDUCE, value, detail=(_REDUCTIONS[name[:3]], Mode(keeps_nan=r.take("NAN")))))


def _to_uniform_layout(form: Form) -> None:
    layouts.predicates_before_result(form)
    if form.has("OR") and form.operands:
        form.extra_reads = sum(1 << each.bit for each in form.operands[0].mentions)


@Entry(
    "R2UR",
    "Copies one thread's register into a uniform register.",
    "uniform",
    _to_uniform_layout,
    depends=Depends.WARP,
    modifiers={"FILL": "restores a uniform register"},
)
def _to_uniform(r: Reader) -> list[Set]:
    """Its predicate tells the lanes whose value was another."""
    [value] = r.values(B32)
    r.take("BROADCAST", "FILL")
    first = build.node(Op.FIRST, value)
    differs = build.compare(build.UNEQUAL, build.typed(value, U32), build.typed(first, U32))
    return r.set(first, build.either(differs, r.flag() or build.FALSE) if r.take("OR") else differs)


@Entry(
    "ELECT", "Chooses one of the warp's active threads.", "none", layouts.two_results, depends=Depends.WARP
)
def _elect(r: Reader) -> list[Set]:
    require(r.test() == build.TRUE, "a choice among some lanes")
    return r.set(build.node(Op.FIRST, build.special("SR_LANEID")), Expr(Op.ELECTED, PRED))
