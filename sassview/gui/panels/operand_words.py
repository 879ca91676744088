"""Words for what an instruction does with an operand."""

import re

from sassview.sass import registers
from sassview.sass.operands import Constant, Immediate, Label, Memory, Predicate, Register
from sassview.sass.semantics import text
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Branch, Load, Store, Sync, Work, places
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import PRED, Type
from sassview.sass.usage import Usage, Use

_SHIFTED, _FUNNEL = ("value to shift", "bits to shift by"), ("lower word", "upper word", "bits to shift by")
_LANE = ("lane, or distance to it", "segment of the warp, and its last lane")
# By argument. The last stands for all further ones.
_ARGUMENTS: dict[Op, tuple[str, ...]] = {
    Op.ADD: ("term of the sum",),
    Op.CARRY: ("term of the sum",),
    Op.MULTIPLY: ("factor",),
    Op.MULTIPLY_WIDE: ("factor",),
    Op.FMA: ("factor", "factor", "term added to the product"),
    Op.MINIMUM: ("candidate for the minimum",),
    Op.MAXIMUM: ("candidate for the maximum",),
    Op.COMPARE: (
        "left side of the comparison",
        "right side of the comparison",
        "outcome for the lower words",
    ),
    Op.CONVERT: ("value to convert",),
    Op.AND: ("test that is combined by AND",),
    Op.OR: ("test that is combined by OR",),
    Op.XOR: ("test that is combined by XOR",),
    Op.LOGIC: ("input a of the truth table", "input b of the truth table", "input c of the truth table"),
    Op.SELECT: (
        "selector: true takes the first value",
        "value if the selector is true",
        "value if the selector is false",
    ),
    Op.SHIFT_LEFT: _SHIFTED,
    Op.SHIFT_RIGHT: _SHIFTED,
    Op.FUNNEL_LEFT: _FUNNEL,
    Op.FUNNEL_RIGHT: _FUNNEL,
    Op.PERMUTE: ("bytes 0 to 3", "bytes 4 to 7", "selector: a digit for each byte of the result"),
    Op.EXTEND: ("value to extend", "bits to keep"),
    Op.SHUFFLE: ("value that the lanes exchange", "lane to take it from"),
    Op.SOURCE_LANE: _LANE,
    Op.IN_RANGE: _LANE,
    Op.BALLOT: ("thread's vote",),
    Op.VOTE: ("thread's vote",),
    Op.HARD_DIVISION: ("dividend", "divisor"),
    Op.MMA: (
        "thread's part of A",
        "thread's part of B",
        "thread's part of C, which is added",
        "sparsity or scales",
    ),
}
_INPUTS = {
    "when": "condition",
    "a": "thread's part of A",
    "c": "thread's part of C, which is added",
    "adds": "selector: true adds to the accumulator, false overwrites it",
    "a_descriptor": "descriptor of A in shared memory",
    "b_descriptor": "descriptor of B in shared memory",
    "shape": "descriptor of the product's shape and types",
    "parity": "phase to wait for",
    "remaining": "how many may still be outstanding",
    "barrier": "number of the barrier",
    "threads": "threads that take part",
    "bytes": "number of bytes",
    "registers": "registers for each thread",
    "lanes": "mask of lanes",
    "at": "where the threads meet again",
    "state": "first state of the barrier",
    "sparsity": "where any sparsity data lie",
    "blocks": "mask of the cluster's blocks",
}
_PLACES: dict[object, tuple[str, ...]] = {
    Work.TENSOR_LOAD: ("target", "tensor map", "barrier"),
    Work.TENSOR_STORE: ("tensor map", "source"),
    Work.TENSOR_PRODUCT: ("accumulator", "matrix A"),
    Work.TENSOR_READ: ("source",),
    Work.REMOTE_STORE: ("target", "barrier"),
}
_SUFFIXES = {
    "H0_H0": "its lower half, for both halves",
    "H1_H1": "its upper half, for both halves",
    "H1_H0": "both halves as they lie",
    "H0_H1": "its halves swapped",
    "H0_NH1": "both halves, the upper one negated",
    "H0": "its lower half",
    "H1": "its upper half",
    "F32": "one 32-bit float",
    "F32x2": "two floats",
    "HI_LO": "in their own order",
    "LO_HI": "swapped",
    "ROW": "a matrix by rows",
    "COL": "a matrix by columns",
    "CC": "also sets the condition code",
    "tnspA": "A is transposed",
    "tnspB": "B is transposed",
    **{f"B{byte}": f"its byte {byte}" for byte in range(4)},
}
_FLOATS = {"f16": "half", "bf16": "bfloat16", "f32": "float", "f64": "double"}
_KEYWORDS = {
    r"B\d+": "convergence barrier: the threads that are to meet again",
    r"SB\d": "scoreboard",
    r"gsb\d": "counter of the groups of products that still run",
    "SRZ": "zero",
    r"SR_.*": "special register",
    "U?PR": "all predicates, as bits",
}
_BY_SIGN = (Op.COMPARE, Op.CONVERT, Op.MULTIPLY_WIDE, Op.SHIFT_RIGHT, Op.MINIMUM, Op.MAXIMUM)
_MOST_ROLES = 3


def _type(kind: Type, sign_matters: bool) -> str:
    if kind.is_float:
        return _FLOATS.get(kind.name, kind.name)
    if kind.is_signed or (sign_matters and kind.kind == "u"):
        return f"{'signed' if kind.is_signed else 'unsigned'} {kind.bits}-bit"
    return f"{kind.bits} bits" if kind.kind in "ub" else ""


def _address(use: Use) -> str:
    assert use.place is not None
    effect, space, every = use.effect, use.place.space, places(use.effect)
    what = "address"
    if isinstance(effect, Barrier) and effect.kind is not Sync.TENSOR_COLUMNS:
        what = "address of the barrier"
    elif isinstance(effect, Async) and use.place in every:
        titles = _PLACES.get(effect.kind, ("target", "source", "barrier"))
        what = f"address of the {titles[min(every.index(use.place), len(titles) - 1)]}"
    return f"{what} in {space} memory".replace("in generic memory", "in any memory")


def _source(use: Use) -> str:
    if use.place:
        return "index into the constant bank" if use.place not in places(use.effect) else _address(use)
    if use.input:
        if use.input.startswith("SB"):
            return _INPUTS["remaining"]
        return _INPUTS.get(use.input) or re.sub(r"coordinate\d+", "coordinates", use.input).replace("_", " ")
    if isinstance(use.effect, Store | Atomic):
        return "value to store" if isinstance(use.effect, Store) else "value for the atomic operation"
    if isinstance(use.effect, Branch):
        return "where to go"
    if use.operation is None:
        return "source"
    if use.operation.op in (Op.ADD, Op.CARRY) and use.leaf.type == PRED:
        return "carry in: adds 1 if true"
    if (
        use.operation.op is Op.SELECT
        and not use.argument
        and any(e.op is Op.MINIMUM for e in use.operation.args[1].nodes())
    ):
        return "selector: true takes the minimum, false the maximum"
    titles = _ARGUMENTS.get(use.operation.op, ("source",))
    return titles[min(use.argument, len(titles) - 1)]


def _destination(use: Use) -> str:
    if use.operation and use.operation.op is Op.CARRY:
        return "carry out"
    if isinstance(use.effect, Atomic) and use.type != PRED:
        return "destination: what the memory held"
    return "destination of the load" if isinstance(use.effect, Load) else "destination"


def _unused(usage: Usage) -> str:
    operand = usage.operand
    if usage.bracket == "desc":
        return "descriptor of the cache policy"
    if isinstance(operand, Label):
        return "a place in the code or the data"
    if isinstance(operand, Immediate | Constant):
        return "constant"
    if isinstance(operand, Memory):
        return "descriptor" if "desc" in operand.prefix else "source" if operand.prefix else "address"
    if usage.written:
        return "destination" if usage.registers else "a result that is thrown away"
    return "source" if usage.registers or isinstance(operand, Register | Predicate) else "option"


def roles(usage: Usage) -> list[str]:
    """Several only for brackets that hold a vector of registers."""
    operand = usage.operand
    if usage.table:
        return ["truth table"]
    if keyword := next(
        (words for each, words in _KEYWORDS.items() if re.fullmatch(each, operand.text)), None
    ):
        return [keyword]
    uses = () if usage.bracket == "desc" else usage.uses
    titles = list(dict.fromkeys(map(_destination if usage.written else _source, uses)))
    return titles[: _MOST_ROLES if usage.bracket is not None else 1] or [_unused(usage)]


def kind(usage: Usage) -> str:
    """Its type as the instruction takes it, and its registers if it has several."""
    count, use = usage.registers.bit_count(), next(iter(usage.uses), None)
    span = registers.summary(usage.registers) if count > 1 else ""
    if not (count or usage.written) and isinstance(operand := usage.operand, Register | Predicate):
        return "always " + (
            "zero" if isinstance(operand, Register) else "false" if operand.negated else "true"
        )
    if use is None or usage.bracket == "desc" or isinstance(usage.operand, Label):
        return span
    taken = use.type
    product = use.effect.product if isinstance(use.effect, Async) else None
    if use.operation and use.operation.op is Op.MMA:
        product = use.operation.detail
        taken = product.d if usage.written else (product.a, product.b, product.c, taken)[min(use.argument, 3)]
    elif product and (usage.written or use.input in ("a", "c")):
        taken = product.d if usage.written else getattr(product, use.input)
    elif isinstance(use.effect, Load | Store) and not use.place and count > 1:
        return f"{use.effect.place.size} bytes in {span}" if not use.effect.matrices else span
    parts = {each.operation for each in usage.uses if each.operation and each.operation.op is not Op.COMPARE}
    is_pair = len(parts) > 1 or (usage.written and use.leaf.type.kind == "b")
    packed = 32 * count // taken.bits if product or is_pair else 1
    if usage.bracket is not None and taken.words < count:
        return span
    title = _type(taken, bool(use.operation and use.operation.op in _BY_SIGN and not usage.written))
    if packed > 1 and title and (taken.is_float or (product and use.input != "shape")):
        title = f"{packed} × {title}"
    return " in ".join(filter(None, (title, span)))


def modifiers(usage: Usage) -> list[tuple[str, str]]:
    """Each mark on it, with what it does."""
    operand, found = usage.operand, []
    if getattr(operand, "absolute", False):
        found.append(("| |", "without its sign"))
    if (sign := getattr(operand, "sign", "")) and (usage.registers or isinstance(operand, Constant)):
        found.append((sign, "negated" if sign == "-" else "with its bits inverted"))
    if isinstance(operand, Predicate) and operand.negated and usage.registers:
        found.append(("!", "its opposite"))
    found += [(f".{each}", _SUFFIXES[each]) for each in getattr(operand, "suffixes", ()) if each in _SUFFIXES]
    if isinstance(operand, Memory):
        terms = (each for each in operand.terms if usage.registers >> each.bit & 1 and each.scale > 1)
        found += [(f".X{each.scale}", f"times {each.scale}") for each in terms]
    if isinstance(operand, Register) and operand.reuse:
        found.append((".reuse", "stays in the reuse cache for the next instruction"))
    return found


def constant(usage: Usage) -> str:
    """An immediate in its type, or what a truth table computes. Empty for any other operand."""
    if usage.table:
        named = [
            each._replace(op=Op.SPECIAL, args=(), detail=name)
            for each, name in zip(usage.table.args, "abc", strict=True)
        ]
        return text.expression(usage.table._replace(args=tuple(named)))
    if not isinstance(usage.operand, Immediate) or re.fullmatch(r"0x\d", usage.operand.text):
        return ""
    if not usage.uses:
        return f"{usage.operand.value:,}" if isinstance(usage.operand.value, int) else ""
    use = usage.uses[0]
    if use.operation and use.operation.op is Op.PERMUTE and use.argument == 2:
        return "bytes " + ", ".join(str(use.leaf.detail >> at & 7) for at in (0, 4, 8, 12)) + ", lowest first"
    return text.number_text(use.leaf)
