"""One instruction's meaning as text, in the manner of CUDA C++: `R2.64 = R4.64 + (s64)R0 * 4`."""

import contextlib
import math
import struct
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sassview.sass import registers
from sassview.sass.semantics import build, truth_tables
from sassview.sass.semantics.effects import (
    Async,
    Atomic,
    Barrier,
    Branch,
    Effect,
    Flow,
    Hint,
    Load,
    Matrices,
    Meaning,
    Place,
    Set,
    Store,
)
from sassview.sass.semantics.tree import Expr, Mode, Op, Product, Relation, Rounding, evaluate
from sassview.sass.semantics.types import BF16, F16, F32, F64, PRED, Type

BUILT_IN = {
    f"SR_{register}.{axis.upper()}": f"{name}.{axis}"
    for register, name in (("TID", "threadIdx"), ("CTAID", "blockIdx"))
    for axis in "xyz"
}
_PACKING = {F16: "<e", BF16: "<f", F32: "<f", F64: "<d"}
_LARGEST_DECIMAL = 1 << 16
_ORDERS = {
    (True, False, False): "<",
    (False, True, False): "==",
    (True, True, False): "<=",
    (False, False, True): ">",
    (True, False, True): "!=",
    (False, True, True): ">=",
}
# C's levels of precedence, from the loosest.
_CHOICE, _EITHER, _BOTH, _BITS, _ORDER, _SHIFT, _SUM, _PRODUCT, _UNARY, _ATOM = range(10)
_NAMES = {
    Op.MINIMUM: "min",
    Op.MAXIMUM: "max",
    Op.ABSOLUTE: "abs",
    Op.COUNT_BITS: "popc",
    Op.PERMUTE: "byte_perm",
}


class Text(NamedTuple):
    """An expression, and how tightly its outermost operator binds."""

    text: str
    level: int = _ATOM

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def _call(name: str, args: Iterable[Text], options: Iterable[str] = ()) -> Text:
    return Text(f"{'_'.join((name, *options))}({', '.join(each.text for each in args)})")


def _infix(sign: str, level: int, first: Text, *others: Text) -> Text:
    """Operators on bits get brackets around any other, since few readers know their precedence."""
    least = _UNARY if level in (_BITS, _SHIFT) else level
    return Text(
        f" {sign} ".join([first.within(least), *(each.within(max(least, level + 1)) for each in others)]),
        level,
    )


def _cast(kind: Type, value: Text) -> Text:
    return Text(f"({kind.name}){value.within(_UNARY)}", _UNARY)


def float_text(bits: int, kind: Type) -> str:
    """The shortest digits that give these bits."""
    packing, padding = _PACKING[kind], 16 * (kind == BF16)
    data = (bits << padding).to_bytes(struct.calcsize(packing), "little")
    [value] = struct.unpack(packing, data)
    if not math.isfinite(value):
        return f"NaN({bits:#x})" if math.isnan(value) else "inf" if value > 0 else "-inf"
    for digits in range(1, 18):
        near = float(f"{value:.{digits}g}")
        with contextlib.suppress(OverflowError):
            if struct.pack(packing, near) == data:
                return repr(near)
    return repr(value)


def number_text(node: Expr) -> str:
    if node.type == PRED:
        return "true" if node.detail else "false"
    if node.type in _PACKING:
        return float_text(node.detail, node.type)
    negative = node.detail - node.type.mask - 1
    if node.type.bits >= 32 and node.type.kind != "b" and negative > -_LARGEST_DECIMAL:
        return str(negative)
    value = build.signed_value(node)
    return str(value) if abs(value) < _LARGEST_DECIMAL else hex(value)


def register_text(node: Expr) -> str:
    name, words = registers.NAMES[node.detail], node.type.words
    return (
        name
        if words == 1
        else f"{name}.64"
        if words == 2
        else f"{name}..{registers.NAMES[node.detail + words - 1]}"
    )


def _options(how: Mode | None) -> list[str]:
    how = how or Mode()
    flags = {
        "fmz": how.zero_product,
        "ftz": how.flush and not how.zero_product,
        "nan": how.keeps_nan,
        "sat": how.finite,
    }
    return [how.rounding.value] * (how.rounding is not Rounding.NEAREST) + [
        name for name, on in flags.items() if on
    ]


def product_name(product: Product) -> str:
    kinds = dict.fromkeys(each.name for each in (product.d, product.a, product.b))
    marks = {"sparse": product.sparse is not None, "scaled": product.scales, "sat": product.clamps}
    marks |= {
        f"step{product.step}": product.step is not None,
        product.combine.value: product.combine is not Op.MULTIPLY,
    }
    marks |= {f"neg{name}": on for name, on in zip("ABC", product.negated, strict=True)}
    marks |= {f"transposed{name}": on for name, on in zip("AB", product.transposed, strict=True)}
    return "_".join(
        (f"m{product.m}n{product.n}k{product.k}", *kinds, *(name for name, on in marks.items() if on))
    )


def _sum(node: Expr, *terms: Text) -> Text:
    if options := _options(node.detail):
        return _call("add", terms, options)
    text = terms[0].within(_SUM)
    for each in terms[1:]:
        subtracts = each.text.startswith("-") and each.level >= _UNARY
        text += f" - {each.text[1:]}" if subtracts else f" + {each.within(_PRODUCT)}"
    return Text(text, _SUM)


def _product(node: Expr, *factors: Text) -> Text:
    scale = [Text(repr(2.0**node.detail.scale))] if node.detail and node.detail.scale else []
    options = _options(node.detail)
    return _call("mul", (*factors, *scale), options) if options else _infix("*", _PRODUCT, *factors, *scale)


def _comparison(node: Expr, a: Text, b: Text, where_equal: Text | None = None) -> Text:
    relation, kind = Relation(*node.detail), node.args[0].type
    if where_equal:
        return _choice(_infix("==", _ORDER, a, b), where_equal, _comparison(node, a, b))
    if relation.flush:
        a, b = (
            each if own.op is Op.NUMBER else _call("ftz", [each])
            for each, own in zip((a, b), node.args, strict=False)
        )
    order, opposite = relation[:3], (not relation.less, not relation.equal, not relation.greater)
    if order not in _ORDERS:
        if relation.less == relation.unordered or not kind.is_float:
            return Text("true" if relation.less else "false")
        unordered = _call("isnan", [a]) if a == b else _call("isunordered", (a, b))
        return _negation(unordered) if relation.less else unordered
    if (
        kind.is_float
        and order in ((True, False, True), (False, True, False))
        and relation.unordered != relation.less
    ):
        differs = _call("islessgreater", (a, b))
        return differs if relation.less else _negation(differs)
    if kind.is_float and relation.unordered and relation.less != relation.greater:
        return _negation(_infix(_ORDERS[opposite], _ORDER, a, b))
    unsigned = kind.kind == "u" and relation.less != relation.greater
    return _infix(_ORDERS[order], _ORDER, _cast(kind, a) if unsigned else a, b)


def _negation(value: Text) -> Text:
    return Text(f"!{value.within(_UNARY)}", _UNARY)


def _choice(test: Text, a: Text, b: Text) -> Text:
    return Text(f"{test.within(_EITHER)} ? {a.within(_EITHER)} : {b.within(_CHOICE)}", _CHOICE)


def _bitwise(node: Expr, *args: Text) -> Text:
    if node.type == PRED and node.op is not Op.XOR:
        return _infix("&&", _BOTH, *args) if node.op is Op.AND else _infix("||", _EITHER, *args)
    return _infix({Op.AND: "&", Op.OR: "|", Op.XOR: "^"}[node.op], _BITS, *args)


def _conversion(node: Expr, value: Text) -> Text:
    source, how = node.args[0].type, node.detail
    if source.is_float and not node.type.is_float:  # a cast in C drops the fraction
        plain = how.rounding is Rounding.ZERO and not how.flush
        options = [] if plain else [how.rounding.value, *["ftz"] * how.flush]
    else:
        options = _options(how)
    shown = (
        _cast(source, value)
        if source.kind == "u" and node.type.is_float and node.args[0].op is not Op.PART
        else value
    )
    return _call(f"to_{node.type.name}", [shown], options) if options else _cast(node.type, shown)


def _part(node: Expr, value: Text) -> Text:
    source, kind, first = node.args[0].type, node.type, node.detail
    if kind.bits == source.bits:
        return value
    if kind == PRED:
        return _call("bit", (value, Text(str(first))))
    if 2 * kind.bits == source.bits and not first % kind.bits:
        half = Text(f"{value.within(_ATOM)}.{'hi' if first else 'lo'}")
        return half if kind.is_float or kind.bits >= 32 else _cast(kind, half)
    return _cast(kind, _infix(">>", _SHIFT, value, Text(str(first))) if first else value)


def _constant(node: Expr, offset: Text) -> Text:
    word = Text(
        f"c[{node.detail}][{offset.text if node.args[0].number is None else hex(node.args[0].number)}]"
    )
    return _cast(node.type, word) if node.type.bits < 32 else word


def _join(node: Expr, *parts: Text) -> Text:
    return parts[0] if len(parts) == 1 else Text("{" + ", ".join(each.text for each in parts) + "}")


def _shift_right(node: Expr, value: Text, count: Text) -> Text:
    return _infix(">>", _SHIFT, value if node.type.is_signed else _cast(node.type, value), count)


def _extreme(node: Expr, *args: Text) -> Text:
    name = ("f" if node.type.is_float else "" if node.type.is_signed else "u") + _NAMES[node.op]
    return _call(name, args, _options(node.detail))


def _other(node: Expr, *args: Text) -> Text:
    detail = node.detail
    options = _options(detail) if isinstance(detail, Mode) else [detail] if isinstance(detail, str) else []
    signs = node.op in (Op.EXTEND, Op.HIGHEST_BIT, Op.FUNNEL_RIGHT) and any(
        each.type.is_signed for each in node.args
    )
    return _call(_NAMES.get(node.op, node.op.value), args, options + ["signed"] * signs)


_RULES: dict[Op, Callable[..., Text]] = {
    Op.NUMBER: lambda node: Text(text := number_text(node), _UNARY if text[0] == "-" else _ATOM),
    Op.REGISTER: lambda node: Text(register_text(node)),
    Op.SPECIAL: lambda node: Text(BUILT_IN.get(node.detail, node.detail)),
    Op.SYMBOL: lambda node: Text(node.detail.removeprefix("`(")[: -1 if node.detail[0] == "`" else None]),
    Op.NEXT: lambda _: Text("next_address"),
    Op.OLD: lambda _: Text("old"),
    Op.CONSTANT: _constant,
    Op.ADD: _sum,
    Op.MULTIPLY: _product,
    Op.MULTIPLY_WIDE: lambda node, a, b: _infix("*", _PRODUCT, _cast(node.type, a), b),
    Op.NEGATE: lambda _, value: Text(f"-{value.within(_ATOM)}", _UNARY),
    Op.NOT: lambda node, value: (
        _negation(value) if node.type == PRED else Text(f"~{value.within(_UNARY)}", _UNARY)
    ),
    Op.COMPARE: _comparison,
    Op.CONVERT: _conversion,
    Op.SELECT: lambda _, *args: _choice(*args),
    Op.SHIFT_LEFT: lambda _, *args: _infix("<<", _SHIFT, *args),
    Op.SHIFT_RIGHT: _shift_right,
    Op.PART: _part,
    Op.JOIN: _join,
    Op.CARRY: lambda node, *args: _call("carry" if node.detail == 1 else "second_carry", args),
    Op.APPROXIMATE: lambda node, value: _call(node.detail, [value], ["approx"]),
    Op.REDUCE: lambda node, value: _call(
        "reduce", [value], [_NAMES.get(node.detail[0], node.detail[0].value), node.type.name]
    ),
    Op.MMA: lambda node, *args: _call("mma", args, [product_name(node.detail)]),
    **dict.fromkeys((Op.AND, Op.OR, Op.XOR), _bitwise),
    **dict.fromkeys((Op.MINIMUM, Op.MAXIMUM), _extreme),
}


class Words:
    """The domain of text."""

    def apply(self, node: Expr, *args: Text) -> Text:
        rule: Callable[..., Text] = _RULES.get(node.op) or _other
        return rule(node, *args)


def expression(tree: Expr) -> str:
    return evaluate(truth_tables.spelled_out(tree), Words()).text


def _place(place: Place) -> str:
    return f"{place.space}[{expression(place.address)}]"


def _assigned(targets: Iterable[Expr | None], value: str) -> str:
    named = [expression(each) for each in targets if each]
    return f"{', '.join(named)} = {value}" if named else value


def _matrices(verb: str, matrices: Matrices) -> str:
    return f"{verb}_x{matrices.number}" + "_transposed" * matrices.transposed


def _load(load: Load) -> str:
    value = _place(load.place)
    if load.matrices or load.reduction:
        name = _matrices("ldmatrix", load.matrices) if load.matrices else "multimem"
        value = f"{name}{f'_{load.reduction.name.lower()}' if load.reduction else ''}({value})"
    elif load.type.bits < 32:
        value = f"({load.type.name}){value}"
    return _assigned(load.targets, f"{expression(load.when)} ? {value} : 0" if load.when else value)


def _store(store: Store) -> str:
    values = ", ".join(map(expression, store.values))
    if store.matrices:
        return f"{_matrices('stmatrix', store.matrices)}({_place(store.place)}, {values})"
    return f"{_place(store.place)} = {values}"


def _atomic(atomic: Atomic) -> str:
    steps = [f"old = {_place(atomic.place)}", f"{_place(atomic.place)} = {expression(atomic.stored)}"]
    return "atomic { " + "; ".join([*steps, *map(effect, atomic.results)]) + " }"


def _branch(branch: Branch) -> str:
    verbs = {
        Flow.JUMP: "goto",
        Flow.CALL: "call",
        Flow.RETURN: "return to",
        Flow.EXIT: "trap" if branch.traps else "exit",
    }
    text = verbs[branch.flow] + (f" {expression(branch.target)}" if branch.target else "")
    return text if branch.when == build.TRUE else f"if ({expression(branch.when)}) {text}"


def _operation(work: Barrier | Async) -> str:
    marks = list(work.options)
    if isinstance(work, Async):
        marks += [product_name(work.product)] if work.product else []
        marks += [work.reduction.name.lower()] if work.reduction else []
    inputs = (f"{name}={expression(each)}" for name, each in work.inputs.items() if each != build.TRUE)
    return _assigned(
        work.targets, f"{'_'.join((work.kind, *marks))}({', '.join((*map(_place, work.places), *inputs))})"
    )


def effect(each: Effect) -> str:
    match each:
        case Set():
            return _assigned([each.target], expression(each.value))
        case Load():
            return _load(each)
        case Store():
            return _store(each)
        case Atomic():
            return _atomic(each)
        case Branch():
            return _branch(each)
        case Barrier() | Async():
            return _operation(each)
        case Hint():
            return f"{each.name}({', '.join(map(expression, each.inputs))})"
    return f"{registers.summary(each.writes)} = unknown" if each.writes else ""


def of(meaning: Meaning) -> str:
    """Effects that are parted by semicolons all see the state from before the instruction."""
    steps = list(filter(None, map(effect, meaning.effects))) or ["unknown" if meaning.unknown else "nothing"]
    text = "; ".join(steps)
    if meaning.guard == build.TRUE:
        return text
    return f"if ({expression(meaning.guard)}) " + (f"{{ {text} }}" if steps[1:] else text)
