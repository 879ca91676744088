"""A value written out across blocks, down to parameters, indices and loads. All threads share it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sassview.analysis.dataflow.terms import is_extension, is_integer
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op


class Role(Enum):
    """What a term is. Only the first is computed from its arguments by its node."""

    STEP = auto()
    PARAMETER = auto()
    SIZE = auto()  # of the launch, or another word that the driver gives
    VARIABLE = auto()  # the address of a __device__ variable
    SHARED = auto()  # where an array starts in shared memory
    INDEX = auto()  # a special register
    LOADED = auto()  # from its argument
    ADVANCE = auto()  # what the trips of a loop have added so far; its arguments are their steps
    CHOICE = auto()  # one of its arguments, by the path that the thread took
    UNKNOWN = auto()


class Holder(NamedTuple):
    """A register just after a row, or else just before it."""

    row: int
    bit: int
    after: bool


@dataclass(eq=False)
class Term:
    """`node` has the operation and the types. Its own arguments are not looked into."""

    role: Role
    node: Expr
    args: tuple["Term", ...] = ()
    name: str = ""
    row: int | None = None  # that makes it
    holders: tuple[Holder, ...] = ()  # one for each word
    is_pointer: bool | None = None  # as declared
    extent: int = 0  # the bytes of a variable

    @property
    def bits(self) -> int:
        return self.node.type.bits

    @property
    def number(self) -> int | None:
        """With its sign."""
        if self.role is not Role.STEP or self.node.op is not Op.NUMBER:
            return None
        return signed(self.node.detail, self.bits)

    def does(self, op: Op) -> bool:
        """On integers."""
        return self.role is Role.STEP and is_integer(self.node, op)

    @property
    def widens(self) -> bool:
        return self.role is Role.STEP and is_extension(self.node)

    def within(
        self, stops: Callable[["Term"], bool] = lambda each: each.role is Role.LOADED
    ) -> Iterator["Term"]:
        """Itself and all that it is made of, the nearest first. By default it ends at loads."""
        found, seen = [self], {self}
        for each in found:
            yield each
            fresh = [] if stops(each) else [own for own in dict.fromkeys(each.args) if own not in seen]
            found += fresh
            seen.update(fresh)

    def of_role(self, *roles: Role) -> list["Term"]:
        return [each for each in self.within() if each.role in roles]


def signed(number: int, bits: int) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1) if bits > 1 else number


def literal(number: int, bits: int) -> Term:
    return Term(Role.STEP, build.number(number, types.integer(bits, False)))


def combined(op: Op, *args: Term) -> Term:
    """A sum of integers, or logic on tests."""
    kind = types.PRED if args[0].bits == 1 else types.integer(args[0].bits, False)
    return Term(Role.STEP, Expr(op, kind, (Expr(Op.VALUE, kind),) * len(args)), args)


def addends(term: Term) -> list[Term]:
    return [own for each in term.args for own in addends(each)] if term.does(Op.ADD) else [term]


def scaled(term: Term, factor: int = 1, depth: int = 0) -> Iterator[tuple[int, Term]]:
    """As a sum of terms with their factors, if nothing wraps. A number is a term too."""
    numbers = [each.number for each in term.args]
    if depth > 24:
        yield factor, term
    elif term.does(Op.ADD) or term.does(Op.NEGATE) or (term.widens and term.args[0].bits >= 32):
        for each in term.args:
            yield from scaled(each, -factor if term.does(Op.NEGATE) else factor, depth + 1)
    elif (term.does(Op.MULTIPLY) or term.does(Op.MULTIPLY_WIDE)) and any(numbers):
        at = 0 if numbers[1] else 1
        yield from scaled(term.args[at], factor * (numbers[1 - at] or 1), depth + 1)
    else:
        yield factor, term
