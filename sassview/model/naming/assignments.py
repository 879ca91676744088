"""A source statement that assigns one name, with what is needed to tell its result from its other values."""

import itertools
import re
from enum import Enum, auto
from typing import NamedTuple


class Step(Enum):
    """The last thing that a statement computes."""

    LOAD = auto()
    ADD = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    SHIFT = auto()
    BITS = auto()
    COMPARE = auto()
    EXTREME = auto()  # a minimum or a maximum
    PRODUCT = auto()  # of matrices
    BUILT_IN = auto()  # it reads the likes of threadIdx.x
    COUNT = auto()  # the head of a loop that counts up
    COPY = auto()  # of a constant or a variable, which leaves no instruction of its own
    OTHER = auto()


class Holds(Enum):
    """What the name is declared to hold."""

    INTEGER = auto()
    FLOAT = auto()
    POINTER = auto()
    TRUTH = auto()


class Assignment(NamedTuple):
    """All lines of one statement have the same."""

    name: str  # empty for a statement that returns its value
    line: int  # the first
    step: Step
    holds: Holds | None = None
    updates: bool = False  # it also reads the name
    single: bool = False  # no other operation in it is like its last
    constant: bool = False  # a constant is among the terms of its sum
    factors: frozenset[int] = frozenset()  # the numbers in it; none if named constants may hide some


_TOKEN = re.compile(r"\.?\d(?:[eE][-+]|[\w.])*|[\w.]+(?:(?:::|->)[\w.]+)*|&&|\|\||<<|>>|[<>=!]=|//|\*\*|\S")
_BY_PRECEDENCE = (
    ({",", "?", "if"}, Step.OTHER),
    ({"||", "&&", "and", "or"}, Step.COMPARE),
    ({"|", "^", "&"}, Step.BITS),
    ({"==", "!=", "<", ">", "<=", ">="}, Step.COMPARE),
    ({"<<", ">>"}, Step.SHIFT),
    ({"+", "-"}, Step.ADD),
    ({"/", "//", "%"}, Step.DIVIDE),
    ({"*"}, Step.MULTIPLY),
)
_CALLS = {
    **dict.fromkeys(("load", "__ldg", "__ldcg", "__ldcs", "__ldca"), Step.LOAD),
    **dict.fromkeys(("min", "max", "fminf", "fmaxf", "minimum", "maximum"), Step.EXTREME),
    **dict.fromkeys(("fma", "fmaf", "__fmaf_rn"), Step.ADD),
    **dict.fromkeys(("zeros", "full", "arange"), Step.COPY),
    "__fdividef": Step.DIVIDE,
    "dot": Step.PRODUCT,
    "program_id": Step.BUILT_IN,
}
_TYPE = r"(?:const |unsigned |long )*(?:float|double|int|long|unsigned|half|\w+_t)"
_CAST = re.compile(rf"\( ?(?:{_TYPE}|[\w: ]+\*) ?\)|\b\w+_cast ?<[^()]*>|(?<=\w)<[\w:, ]+>(?=\()")
_CONSTANT = re.compile(r"\d.*|[A-Z][A-Z_\d]+|k[A-Z]\w*")


def _outermost(tokens: list[str]) -> list[str]:
    """Without what lies inside brackets."""
    found, depth = [], 0
    for token in tokens:
        depth -= token in (")", "]", "}")
        found += [token] * (depth <= 0)
        depth += token in ("(", "[", "{")
    return found


def _step(top: list[str]) -> Step:
    binary = {b for a, b in itertools.pairwise(top) if a[-1].isalnum() or a[-1] in ")]_."}
    for operators, step in _BY_PRECEDENCE:
        if binary & operators:
            return step
    if top[:1] == ["*"] or ("[" in top and "(" not in top and top[0] != "&"):
        return Step.LOAD
    if top[1:] == ["(", ")"]:
        return _CALLS.get(re.split(r"[.:]", top[0])[-1], Step.OTHER)
    if len(top) == 1 and re.fullmatch(r"(?:thread|block)Idx\.[xyz]", top[0]):
        return Step.BUILT_IN
    if len(top) == 1 and "->" in top[0]:
        return Step.LOAD
    return Step.OTHER if "(" in top or top[:1] == ["&"] else Step.COPY


def of(name: str, line: int, operator: str, value: str, holds: Holds | None) -> Assignment:
    """`operator` is empty for a plain `=`. `value` is an expression of C++ or of Python."""
    tokens = _TOKEN.findall(_CAST.sub(" ", " ".join(value.split())))
    while _outermost(tokens) == ["(", ")"]:
        tokens = tokens[1:-1]
    top = _outermost(tokens)
    step = _step([name, operator, name] if operator else top)
    if operator == "+" and _step(top) is Step.PRODUCT:
        step = Step.PRODUCT
    outside, depth = [operator], 0  # of subscripts
    for token in tokens:
        depth += (token == "[") - (token == "]")
        outside += [token] * (not depth)
    calls = sum(a[-1:].isalnum() and b == "(" for a, b in itertools.pairwise(outside))
    like = sum(map(outside.count, ("+", "-", "/") if step is Step.ADD else ("*", "/")))
    padded = ["+", *top, "+"]
    terms = (b for a, b, c in zip(padded, top, padded[2:], strict=False) if {a, c} <= {"+", "-"})
    numbers = [each.rstrip("uUlL") for each in tokens if _CONSTANT.fullmatch(each)]
    return Assignment(
        name,
        line,
        step,
        holds,
        updates=bool(operator) or name in tokens,
        single=calls + (0 if step is Step.EXTREME else like) == 1,
        constant=any(map(_CONSTANT.fullmatch, terms)),
        factors=frozenset(map(int, numbers) if all(re.fullmatch("[0-9]{1,18}", n) for n in numbers) else ()),
    )
