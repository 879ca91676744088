"""Trees of values, and the one walk over them that numbers, addresses and text all share.

An expression has no side effects. All expressions of an instruction see the state from before it.
"""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import Any, NamedTuple, Protocol, TypeVar

from sassview.sass import registers
from sassview.sass.semantics.types import Type

T = TypeVar("T")


class Op(StrEnum):
    """An operation. The comment gives its arguments, and after a semicolon its `detail`."""

    # Leaves
    NUMBER = auto()  # ; its bits
    REGISTER = auto()  # ; the first one's bit in a register set
    SPECIAL = auto()  # ; the special register's name
    SYMBOL = auto()  # ; what the loader fills in, or a label
    NEXT = auto()  # the address of the following instruction
    OLD = auto()  # in an atomic, what memory held
    CONSTANT = auto()  # offset; the bank, or None where the linker chooses it

    # For integers and floats alike. With floats, the detail is a `Mode`.
    ADD = auto()  # any number of terms
    MULTIPLY = auto()
    NEGATE = auto()
    ABSOLUTE = auto()
    MINIMUM = auto()  # any number of values
    MAXIMUM = auto()
    COMPARE = auto()  # a, b, and maybe a test that decides where they are equal; a `Relation`
    CONVERT = auto()  # from its argument's type; a `Mode`. Between integers it extends or truncates

    # Integers, bits and predicates
    MULTIPLY_WIDE = auto()  # of two 32-bit values
    CARRY = auto()  # unsigned terms; how many times their sum must overflow
    AND = auto()
    OR = auto()
    XOR = auto()
    NOT = auto()
    LOGIC = auto()  # a, b, c; the truth table
    SELECT = auto()  # test, if true, if false
    SHIFT_LEFT = auto()  # value, count. A count past the width shifts everything out
    SHIFT_RIGHT = auto()
    FUNNEL_LEFT = auto()  # low, high, count: the upper word of the shifted pair
    FUNNEL_RIGHT = auto()  # low, high, count: its lower word. The type of `high` says what comes in
    PART = auto()  # value; the first bit. As many bits as the type has
    JOIN = auto()  # the parts, lowest first
    PERMUTE = auto()  # a, b, selectors: PRMT
    COUNT_BITS = auto()
    HIGHEST_BIT = auto()  # that differs from the sign, if the argument has one; else -1
    REVERSE_BITS = auto()
    EXTEND = auto()  # value, bits: keeps so many, and extends them by its type

    # Floats
    FMA = auto()
    SATURATE = auto()  # to the range from 0 to 1; NaN gives 0
    ROUND = auto()  # to a whole number
    APPROXIMATE = auto()  # value; the function's name
    HARD_DIVISION = auto()  # a, b: whether a / b needs the slow path

    # Across the active lanes of a warp
    SHUFFLE = auto()  # value, the lane to take it from
    SOURCE_LANE = auto()  # lane or distance, the clamp and segment; the mode. Its own lane if out of range
    IN_RANGE = auto()  # the same: whether it is
    BALLOT = auto()
    VOTE = auto()  # test; all, any or equal
    MATCH = auto()  # the lanes with the same value
    REDUCE = auto()  # value; the `Op` that combines two, and its detail
    FIRST = auto()  # the value of the lowest active lane
    ELECTED = auto()  # whether this is that lane
    DIVERGED = auto()  # mask: whether some of those lanes are elsewhere
    WIDEN_MATRIX = auto()  # an 8 × 32 matrix of 4-bit elements becomes two of 8 × 16 bytes
    TRANSPOSE = auto()  # of an 8 × 8 matrix of 16-bit elements
    MMA = auto()  # a, b, c, then any sparsity data or scales; a `Product`

    # What only the machine knows
    IN_SPACE = (
        auto()
    )  # a generic address; global, shared, local, or cluster for the shared memory of any block
    BARRIER_RESULT = auto()  # of the last BAR.RED

    # Only in expressions that span several instructions
    VALUE = auto()  # ; what an instruction has written
    DIVIDE = auto()  # integers are rounded towards zero
    REMAINDER = auto()
    FUNCTION = auto()  # its arguments; its name in CUDA
    EACH = auto()  # pairs of floats; the node, with no arguments, that is applied to each half
    LOADED = auto()  # address; the `Load`


WARP_OPS = frozenset({Op.SHUFFLE, Op.BALLOT, Op.VOTE, Op.MATCH, Op.REDUCE, Op.FIRST, Op.ELECTED})
WARP_OPS |= {Op.DIVERGED, Op.TRANSPOSE, Op.WIDEN_MATRIX, Op.MMA}
LANE_OPS = frozenset({Op.SOURCE_LANE, Op.IN_RANGE})  # they depend on the lane's number alone
COMMUTING = frozenset({Op.ADD, Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.MINIMUM, Op.MAXIMUM, Op.CARRY})
COMMUTING |= {Op.AND, Op.OR, Op.XOR}


class Rounding(StrEnum):
    """Where a value between two that the type can hold goes."""

    NEAREST = "rn"
    DOWN = "rm"
    UP = "rp"
    ZERO = "rz"


class Mode(NamedTuple):
    """How a float operation treats its edges."""

    rounding: Rounding = Rounding.NEAREST
    flush: bool = False  # subnormal inputs and results count as zero
    zero_product: bool = False  # zero times anything is zero
    scale: int = 0  # a product is also multiplied by two to this power
    finite: bool = False  # a conversion clamps to the largest finite value, or to an integer's range
    # A minimum is NaN if any input is; a NaN that becomes an integer is not 0; a sum does not make it quiet.
    keeps_nan: bool = False


class Relation(NamedTuple):
    """The outcomes for which a comparison is true."""

    less: bool = False
    equal: bool = False
    greater: bool = False
    unordered: bool = False
    flush: bool = False  # subnormal inputs count as zero

    @property
    def mirrored(self) -> "Relation":
        """For the same operands in the other order."""
        return self._replace(less=self.greater, greater=self.less)


class Product(NamedTuple):
    """D = A × B + C, where A is m × k and B is k × n."""

    m: int
    n: int
    k: int
    a: Type
    b: Type
    c: Type
    d: Type
    sm: int  # each generation adds in its own way
    clamps: bool = False  # an integer sum, to 32 bits
    combine: Op = Op.MULTIPLY  # AND or XOR for single bits
    sparse: int | None = None  # which lanes of each four hold the sparsity data
    scales: tuple[Type, int] | None = None  # their type, and how many a row has
    container: int = 0  # the bits that an element of A or B takes
    step: int | None = None  # of sm_70's products, which make two registers at a time
    transposed: tuple[bool, bool] = (False, False)  # whether A is by columns, and B by rows
    negated: tuple[bool, ...] = (False, False, False)  # A, B and C
    rounding: Rounding = Rounding.NEAREST  # of doubles


class Expr(NamedTuple):
    """A value. Equal trees are equal values."""

    op: Op
    type: Type
    args: tuple["Expr", ...] = ()
    detail: Any = None

    def nodes(self) -> Iterator["Expr"]:
        yield self
        for each in self.args:
            yield from each.nodes()

    @property
    def number(self) -> int | None:
        return int(self.detail) if self.op is Op.NUMBER else None

    @property
    def registers(self) -> int:
        """The set of all that it names."""
        found = 0
        if self.op is Op.REGISTER:
            file = registers.FILE_OF[self.detail]
            found = file.span(self.detail - file.base, self.type.words)
        for each in self.args:
            found |= each.registers
        return found


class Domain(Protocol[T]):
    """One way of working out values: as numbers, as addresses, or as text."""

    def apply(self, node: Expr, *args: T) -> T:
        """The value of one node, from those of its arguments."""


def evaluate(node: Expr, domain: Domain[T]) -> T:
    return domain.apply(node, *[evaluate(each, domain) for each in node.args])


def canonical(node: Expr) -> Expr:
    """With the arguments that can change places in one order, so that more equal values are equal trees."""
    args = tuple(map(canonical, node.args))
    count = len(args) if node.op in COMMUTING else 2 if node.op is Op.FMA else 0
    if (node.op is Op.COMPARE and node.detail == node.detail.mirrored) or (
        node.op is Op.LOGIC and node.detail >> 2 & 3 == node.detail >> 4 & 3
    ):
        count = 2
    return node._replace(args=(*sorted(args[:count], key=repr), *args[count:]))
