"""Matrix products of a warp and of a group of four warps."""

import re
from collections.abc import Callable

from sassview.sass.form import Form
from sassview.sass.operands import Memory, Special
from sassview.sass.semantics import build, floating, types
from sassview.sass.semantics.effects import Async, Effect, Set, Work
from sassview.sass.semantics.entry import Category, Depends, Entry, Modifiers
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op, Product, Rounding
from sassview.sass.semantics.types import (
    B32,
    B64,
    E4M3,
    E8,
    F16,
    F32,
    F64,
    FLOATS,
    INTEGERS,
    S32,
    U1,
    U32,
    Type,
)

OWN_SPARSITY = "own_sparsity"  # each lane holds the sparsity data of its own part of A
_GROUP_MODIFIERS = {"REGOFFSET": "each lane holds the sparsity data of its own part of A"}
_SHAPE = r"(\d{1,3})x(\d{1,3})x(\d{1,3})", r"(16|8)(8)(\d{1,3})"
# A whole product has the work of HMMA.16816: 16 × 8 × 16 elements of 16 bits.
# A sparse one does half of its shape's.
_SHARES = {
    "mma_step": r"HMMA\.884",
    "mma_quarter": r"IMMA\.(8816|8832)|BMMA\.88128",
    "mma_half": r"HMMA\.1684|HMMA\.(1688|SP\.16816)(?!.*TF32)|HMMA\.SP\.1688|[IQ]MMA\.(16816|SP\.16832)"
    r"|IMMA\.(16832|SP\.16864)\.[SU]4|BMMA\.168128",
}


def _unit(opcode: str) -> Callable[[Modifiers], str]:
    def of(modifiers: Modifiers) -> str:
        mnemonic = ".".join((opcode, *modifiers))
        return next(
            (name for name, each in _SHARES.items() if re.match(rf"(?:{each})(\.|$)", mnemonic)), "mma"
        )

    return of


def shape(form: Form) -> tuple[int, int, int]:
    sides = form.match(_SHAPE[0]) or form.match(_SHAPE[1])
    if sides is None:
        form.exact = False
        return 16, 8, 8
    return int(sides[1]), int(sides[2]), int(sides[3])


def _input_bits(form: Form) -> int:
    """That an element takes in its register."""
    if form.opcode[0] == "H":
        return 32 if form.has("TF32") else 16
    if form.opcode[0] == "I":
        return 4 if form.has("S4", "U4") else 8
    return {"D": 64, "Q": 8, "O": 4, "B": 1}[form.opcode[0]]


def _accumulator_bits(form: Form) -> int:
    first_type = next((each for each in form.modifiers if each in ("F16", "F32")), "")
    return 64 if form.opcode == "DMMA" else 16 if first_type == "F16" else 32


def _warp_layout(form: Form) -> None:
    """D = A × B + C, with each matrix spread evenly over the 32 × 32 bits of a warp's register."""
    if form.match(r"STEP\d"):  # on sm_70, each step makes two registers of the result
        form.widen(2, 2, 2, 2)
        return
    m, n, k = shape(form)
    bits = _input_bits(form)
    result = m * n * _accumulator_bits(form) // 1024
    a = m * k * bits // (2048 if form.has("SP") else 1024)
    form.widen(result, max(1, a), max(1, n * k * bits // 1024), result)
    if form.has("SP") and form.has("SF"):  # the sparsity data and the scale of A are a pair
        form.widths.update(dict.fromkeys(form.values[4:5], 2))


def _product(r: Reader) -> Product:
    """From the modifiers."""
    require(r.matching(_SHAPE[0]) or r.matching(_SHAPE[1]))
    found, family = (
        Product(*shape(r.form), F64, F64, F64, F64, r.sm, container=_input_bits(r.form)),
        r.form.opcode[0],
    )
    if family == "D":
        return found._replace(rounding=r.choose(floating.ROUNDINGS, Rounding.NEAREST))
    if family == "B":
        require(r.take("POPC"))
        return found._replace(a=U1, b=U1, c=S32, d=S32, combine=r.choose({"AND": Op.AND, "XOR": Op.XOR}))
    if family == "I":
        return found._replace(a=r.choose(INTEGERS), b=r.choose(INTEGERS), c=S32, d=S32, clamps=r.take("SAT"))
    c = d = r.choose({"F16": F16, "F32": F32})
    if step := r.matching("STEP([0-3])"):
        c = r.choose({"F16": F16, d.name.upper(): d})
        return found._replace(a=F16, b=F16, c=c, d=d, step=int(step[1]))
    a = r.choose(FLOATS, F16)
    # A row takes one or two registers of four lanes.
    stored = found.k // (2 if "SP" in r.left else 1)
    require(stored * found.container in (128, 256))
    require(d == F32 or a.exponent <= F16.exponent)
    found = found._replace(a=a, b=a if family == "H" else r.choose(FLOATS), c=c, d=d)
    if r.take("SF"):
        count = 4 if r.take("4X") else stored // 32
        found = found._replace(scales=(r.choose({"E8": E8, "UE4M3": E4M3}), count))
    return found


def _fragment(r: Reader, at: int) -> Expr:
    """Without its sign."""
    return r.bare(at, types.untyped(32 * r.form.widths.get(at, 1)))


def _chosen_scale(value: Expr, selector: Expr, first: int, lanes: int) -> Expr:
    """Brings the scales to the first bytes of the first `lanes` lanes of each four.

    From bit `first`, the selector has two bits for the byte, and then the number of the lane or pair.
    """
    if selector.number == 0:
        return value
    byte = build.both(build.shift_right(selector, build.number(first)), build.number(3))
    lane = build.both(build.shift_right(selector, build.number(first + 3 - lanes)), build.number(4 - lanes))
    shifted = build.shift_right(build.typed(value, U32), build.multiply(byte, build.number(8)))
    return build.node(Op.SHUFFLE, shifted, build.either(build.special("SR_LANEID"), lane))


def _result(r: Reader) -> Type:
    return types.untyped(32 * r.form.widths.get(0, 1))


@Entry(
    "HMMA",
    "Multiplies and accumulates matrices of 16-bit or TF32 floats, across a warp.",
    _unit("HMMA"),
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
@Entry(
    "IMMA",
    "Multiplies and accumulates matrices of small integers, across a warp.",
    _unit("IMMA"),
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
@Entry(
    "QMMA",
    "Multiplies and accumulates matrices of floats of up to 8 bits, across a warp.",
    _unit("QMMA"),
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
@Entry(
    "OMMA",
    "Multiplies and accumulates matrices of 4-bit floats, across a warp.",
    _unit("OMMA"),
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
@Entry(
    "BMMA",
    "Multiplies and accumulates matrices of single bits, across a warp.",
    _unit("BMMA"),
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
@Entry(
    "DMMA",
    "Multiplies and accumulates matrices of 64-bit floats, across a warp.",
    "dmma",
    _warp_layout,
    Category.TENSOR,
    Depends.WARP,
)
def _warp_product(r: Reader) -> list[Set]:
    """After A, B and C come the sparsity data and its selector, or the two scales and their selector.

    With both, the sparsity data and A's scale are a pair, and the selector of that data comes last.
    A last predicate says whether C is added.
    """
    product, sparse = _product(r), r.take("SP")
    a, b, c, *more = r.positions(6 + sparse if product.scales else 3 + 2 * sparse)
    orders = [set(r.suffixes(at)) for at in (a, b)]
    transposed = orders[0] == {"COL"}, orders[1] == {"ROW"}
    require(orders[0] | orders[1] <= {"ROW", "COL"} and (product.step is not None or not any(transposed)))
    signs = [r.sign(at) for at in (a, b, c)]
    require(not any(getattr(r.form.operands[at], "absolute", False) for at in (a, b, c)))
    require(not any(signs) or (product.a.is_float and "~" not in signs))
    product = product._replace(transposed=transposed, negated=tuple(map(bool, signs)))
    values = [_fragment(r, at) for at in (a, b, c)]
    if more:
        values += build.parts(r.value(more[0], B64 if sparse and product.scales else B32), B32)
    if sparse:
        product = product._replace(sparse=r.whole(more[-1]))
    if product.scales:
        selector = r.value(more[2], U32)
        values[-1] = _chosen_scale(values[-1], selector, 0, 2)
        values.append(_chosen_scale(r.value(more[1], B32), selector, 3, 1))
    values[2] = build.select(r.test(0, build.TRUE), values[2], build.number(0, values[2].type))
    return r.set(Expr(Op.MMA, _result(r), tuple(values), product))


def _group_layout(form: Form) -> None:
    _, n, _ = shape(form)
    result = n * _accumulator_bits(form) // 64
    form.bracket_widths["gdesc"] = 4
    form.widen(*((result, 4, 1, result) if form.is_register(1) else (result, 1, result)))


@Entry(
    "HGMMA",
    "Starts four warps multiplying and accumulating matrices of 16-bit or TF32 floats.",
    "wgmma",
    _group_layout,
    Category.TENSOR,
    Depends.ANYTHING,
    modifiers=_GROUP_MODIFIERS,
)
@Entry(
    "IGMMA",
    "Starts four warps multiplying and accumulating matrices of 8-bit integers.",
    "wgmma",
    _group_layout,
    Category.TENSOR,
    Depends.ANYTHING,
    modifiers=_GROUP_MODIFIERS,
)
@Entry(
    "QGMMA",
    "Starts four warps multiplying and accumulating matrices of 8-bit floats.",
    "wgmma",
    _group_layout,
    Category.TENSOR,
    Depends.ANYTHING,
    modifiers=_GROUP_MODIFIERS,
)
@Entry(
    "BGMMA",
    "Starts four warps multiplying and accumulating matrices of single bits.",
    "wgmma",
    _group_layout,
    Category.TENSOR,
    Depends.ANYTHING,
)
def _group_product(r: Reader) -> list[Effect]:
    """gdesc names two descriptors of shared memory, A's and B's. gsb0 closes a group of products."""
    product, sparse, left = _product(r), r.take("SP"), list(r.sources)
    commits = (
        bool(left) and isinstance(r.form.operands[left[-1]], Special) and bool(r.word(left.pop(), "gsb0"))
    )
    in_registers = bool(left) and not isinstance(r.form.operands[left[0]], Memory)
    require(len(left) - in_registers in ((3, 4) if sparse else (2,)), "this number of operands")
    descriptors, c, *sparsity = left[in_registers:]
    suffixes = set(r.suffixes(descriptors))
    require(suffixes <= {"tnspA", "tnspB", "negA", "negB"} and not r.sign(c))
    words = r.words(descriptors, "gdesc")
    inputs = (
        {"a": _fragment(r, left[0])} if in_registers else {"a_descriptor": build.join(*words[:2], kind=B64)}
    )
    inputs |= {
        "b_descriptor": build.join(*words[2:], kind=B64),
        "c": _fragment(r, c),
        "adds": r.test(0, build.TRUE),
    }
    negates_a = "negA" in suffixes or (in_registers and r.sign(left[0]) == "-")
    product = product._replace(
        transposed=("tnspA" in suffixes, "tnspB" in suffixes), negated=(negates_a, "negB" in suffixes, False)
    )
    if sparse:
        inputs["sparsity"] = r.value(sparsity[0], B32)
        product = product._replace(sparse=r.whole(sparsity[1]) if sparsity[1:] else 0)
    options: tuple[str, ...] = ("commits",) * commits
    if sparse and r.take("REGOFFSET"):
        require(product.sparse in ((0, 1) if product.container >= 16 else (0,)), "this selector")
        options += (OWN_SPARSITY,)
    return [Async(Work.PRODUCT, inputs, (), (r.target(_result(r)),), options, product=product)]


def _move_layout(form: Form) -> None:
    form.widen(2 if form.has("U4TO8") else 1, 1)


@Entry(
    "MOVM",
    "Transposes or widens a small matrix that is spread over a warp.",
    "shuffle",
    _move_layout,
    depends=Depends.WARP,
)
def _move_matrix(r: Reader) -> list[Set]:
    [value] = r.values(B32)
    if r.take("U4TO8"):
        require(r.take("M832"))
        return r.set(Expr(Op.WIDEN_MATRIX, B64, (value,)))
    require(r.take("16") and r.take("MT88"))
    return r.set(build.node(Op.TRANSPOSE, value))
