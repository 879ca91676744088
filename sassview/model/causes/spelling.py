"""Terms as text: with names, or with one thread's numbers in their place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from sassview.analysis.crash import forms, terms
from sassview.analysis.crash.forms import Form
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.analysis.dataflow import terms as trees
from sassview.sass.semantics import build, types
from sassview.sass.semantics.expression_text import Words
from sassview.sass.semantics.syntax import ATOM, PRODUCT, UNARY, Text, infix
from sassview.sass.semantics.tree import Expr, Op

_LONGEST, _DEPTHS = 110, (14, 9, 7, 5, 4, 3, 2, 1)
_POINTER = 1 << 32  # a larger number is shown as an address
_MOST_RUNS = 3


class _Words(Words):
    """For reading, and so without the casts that only say how a sign is taken."""

    def is_natural(self, node: Expr) -> bool:
        return node.op is not Op.NUMBER or super().is_natural(node)

    def _symbol(self, node: Expr) -> Text:
        return Text(node.detail, UNARY if node.detail[0] in "-*" else ATOM)

    def _number(self, node: Expr) -> Text:
        if (
            node.type.is_float
            or node.type.bits < 32
            or abs(own := build.signed_value(trees.integer(node, True))) >> 32
        ):
            return super()._number(node)
        return Text(str(own), UNARY if own < 0 else ATOM)

    def _multiply(self, node: Expr, in_bits: bool = False) -> Text:
        return super()._multiply(node, in_bits) if in_bits else infix("*", PRODUCT, *self.texts(node.args))


def number(reading: Reading, term: Term, kind: types.Type | None = None) -> str | None:
    if (found := reading.signed(term)) is None:
        return None
    if term.bits == 1:
        return "true" if found else "false"
    if kind in (types.F32, types.F64):
        return forms.text(Form.FLOAT if kind == types.F32 else Form.DOUBLE, found & (1 << term.bits) - 1)
    is_address = term.is_pointer or term.role is Role.SHARED or abs(found) >> 8 >= _POINTER
    return hex(found & (1 << term.bits) - 1) if is_address else str(found)


def _element(load: Term, depth: int) -> str:
    """`ids[i]`, where the address is a pointer and a multiple of the size."""
    size, parts = load.node.detail.type.bits // 8, list(terms.scaled(load.args[0]))
    bases = [
        each
        for factor, each in parts
        if factor == 1 and each.role is not Role.STEP and each.bits >= load.args[0].bits
    ]
    bases.sort(key=lambda each: each.role not in (Role.PARAMETER, Role.SHARED, Role.VARIABLE))
    rest = [
        (factor * (each.number or 1), each)
        for factor, each in parts
        if each.number != 0 and each not in bases[:1]
    ]
    if not bases or any(factor % size for factor, _ in rest):
        return f"*({_text(load.args[0], None, depth)})"
    index = [
        build.number(factor // size)
        if each.number
        else trees.multiply(_tree(each, types.U32, None, depth, True), build.number(factor // size))
        for factor, each in rest
    ]
    return f"{_text(bases[0], None, depth)}[{_Words().text(trees.add(index)).text if index else 0}]"


def _is_counter(term: Term) -> bool:
    """A loop's variable whose start says nothing."""
    is_sum = term.does(Op.ADD) and bool(term.name) and term.args[-1].role is Role.ADVANCE
    return is_sum and (term.args[0].number is not None or term.args[0].role in (Role.CHOICE, Role.SHARED))


def _tree(term: Term, kind: types.Type, reading: Reading | None, depth: int, narrowed: bool = False) -> Expr:
    def leaf(text: str) -> Expr:
        return Expr(Op.SYMBOL, kind, (), text)

    if term.does(Op.NUMBER):
        return build.number(term.node.detail, kind)
    if _is_counter(term) and (reading is None or reading.number(term) is not None):
        return leaf((reading and number(reading, term, kind)) or term.name)
    if (
        term.role is not Role.STEP
        or (depth <= 0 and (term.name or depth < -3))
        or (narrowed and term.bits != 32)
    ):
        if reading and (known := number(reading, term, kind)):
            return leaf(known)
        if term.role is Role.STEP and depth > 0:
            return leaf(f"({_text(term, None, depth)})")
        return leaf(_element(term, depth - 1) if term.role is Role.LOADED and depth > 1 else term.name or "…")
    if term.does(Op.ADD):  # a pointer reads best in front, and an unrolled loop adds one step many times
        parts = sorted(_addends(term, depth), key=lambda each: not is_base(each))
        alike, kind = defaultdict[Expr, list[Term]](list), term.node.args[0].type
        for each in (each for each in parts if each.number is None):
            alike[_tree(each, kind, None, depth - 1)].append(each)
        spelled = (
            (_tree(same[0], kind, reading, depth - 1) if reading else named, len(same))
            for named, same in alike.items()
        )
        own = [
            trees.multiply(each, build.number(times, each.type)) if times > 1 else each
            for each, times in spelled
        ]
        fixed = build.number(sum(each.number or 0 for each in parts), term.node.args[0].type)
        own += [fixed] * (fixed.number != 0 or not own)
        return own[0] if len(own) == 1 else term.node._replace(args=tuple(own))
    pairs = zip(term.args, term.node.args, strict=True)
    args = tuple(_tree(each, own.type, reading, depth - 1) for each, own in pairs)
    return trees.invert(args[0]) if term.does(Op.NOT) and term.bits == 1 else term.node._replace(args=args)


def _addends(term: Term, depth: int) -> list[Term]:
    def is_open(each: Term) -> bool:
        return each.does(Op.ADD) and not _is_counter(each) and (depth > 1 or not each.name)

    return [own for each in term.args for own in (_addends(each, depth) if is_open(each) else [each])]


def is_base(term: Term) -> bool:
    """Whether it may be what an address counts from."""
    is_word = term.role in (Role.PARAMETER, Role.LOADED, Role.VARIABLE, Role.UNKNOWN, Role.CHOICE)
    return term.role is Role.SHARED or (is_word and term.bits == 64 and term.is_pointer is not False)


def _text(term: Term, reading: Reading | None, depth: int) -> str:
    return _Words().text(_tree(term, term.node.type, reading, depth)).text


def _depth(term: Term, longest: int) -> int:
    """A term may share its parts so often that it cannot be written out."""

    def size(own: Term, depth: int) -> int:
        return 1 + (
            sum(size(each, depth - 1) for each in own.args[:3]) if depth and own.role is Role.STEP else 0
        )

    for depth in _DEPTHS:
        if size(term, min(depth, 8)) < longest and len(_text(term, None, depth)) <= longest:
            return depth
    return 1


def text(term: Term, longest: int = 70) -> str:
    """What is too long goes by the names of its parts."""
    return _text(term, None, _depth(term, longest))


def lines(term: Term, reading: Reading) -> tuple[str, ...]:
    """With names, and with numbers if any is known."""
    depth = _depth(term, _LONGEST)
    named, numbered = _text(term, None, depth), _text(term, reading, depth)
    knows_any = any(reading.number(each) is not None for each in term.within() if each.role is not Role.STEP)
    return (named, numbered) if knows_any and numbered != named else (named,)


def values(reading: Reading, leaves: Iterable[Term], most: int = 4) -> str:
    """`n is 48 and threadIdx.x is 50`, of those that are known."""
    found = {text(each, 40): own for each in leaves if (own := number(reading, each)) is not None}
    return listed([f"{name} is {each}" for name, each in found.items()][:most])


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else "".join(words)


def runs(numbers: Iterable[int]) -> str:
    """`0 to 31 and 64`"""
    own = np.unique(list(numbers))
    parts = np.split(own, np.flatnonzero(np.diff(own) > 1) + 1)
    found = [f"{each[0]:,}" + f" to {each[-1]:,}" * (len(each) > 1) for each in parts[:_MOST_RUNS]]
    return listed(found + ["others"] * (len(parts) > _MOST_RUNS))
