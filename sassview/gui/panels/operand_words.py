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
    Op.FMA: ("factor", "factor", "added to the product"),
    Op.MINIMUM: ("one of the values, of which the least is kept",),
    Op.MAXIMUM: ("one of the values, of which the greatest is kept",),
    Op.COMPARE: (
        "left side of the comparison",
        "right side of the comparison",
        "outcome for the lower words",
    ),
    Op.CONVERT: ("value to convert",),
    Op.AND: ("combined by AND",),
    Op.OR: ("combined by OR",),
    Op.XOR: ("combined by XOR",),
    Op.LOGIC: ("input a of the truth table", "input b of the truth table", "input c of the truth table"),
    Op.SELECT: (
        "selector: true takes the first value",
        "taken if the selector is true",
        "taken if it is false",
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
    Op.BALLOT: ("this thread's vote",),
    Op.VOTE: ("this thread's vote",),
    Op.HARD_DIVISION: ("dividend", "divisor"),
    Op.MMA: (
        "this thread's part of A",
        "its part of B",
        "its part of C, which is added",
        "sparsity or scales",
    ),
}
_INPUTS = {
    "when": "condition",
    "a": "this thread's part of A",
    "c": "its part of C, which is added",
    "adds": "whether to add to the accumulator; false overwrites it",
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
    "ROW": "a matrix by rows",
    "COL": "a matrix by columns",
    "CC": "also sets the condition code",
    "tnspA": "A is transposed",
    "tnspB": "B is transposed",
    **{f"B{byte}": f"its byte {byte}" for byte in range(4)},
}
_FLOATS = {"f16": "half", "bf16": "bfloat16", "f32": "float", "f64": "double"}
_MOST_ROLES = 3


def _type(kind: Type) -> str:
    if kind.is_float:
        return _FLOATS.get(kind.name, kind.name)
    return {"s": f"signed {kind.bits}-bit", "u": f"{kind.bits}-bit", "b": f"{kind.bits} bits"}.get(
        kind.kind, ""
    )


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
        return _INPUTS.get(use.input) or re.sub(r"coordinate\d+", "coordinates", use.input).replace("_", " ")
    if isinstance(use.effect, Store | Atomic):
        return "value to store" if isinstance(use.effect, Store) else "value for the atomic operation"
    if isinstance(use.effect, Branch):
        return "where to go"
    if use.operation is None:
        return "source"
    if use.operation.op in (Op.ADD, Op.CARRY) and use.leaf.type == PRED:
        return "carry in: adds 1 if true"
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
        return "descriptor: the cache policy of the access, and no part of its address"
    if isinstance(operand, Predicate | Register) and not usage.registers:
        constant = "zero" if isinstance(operand, Register) else "false" if operand.negated else "true"
        return "a result that is thrown away" if usage.written else f"always {constant}"
    if isinstance(operand, Label):
        return "a place in the code or the data"
    if isinstance(operand, Immediate | Constant):
        return "constant"
    if isinstance(operand, Memory):
        return "address" if not operand.prefix else "descriptor" if "desc" in operand.prefix else "source"
    if usage.registers & registers.BARRIER.mask:
        return "convergence barrier: the threads that are to meet again"
    return "destination" if usage.written and usage.registers else "source" if usage.registers else "option"


def role(usage: Usage) -> str:
    if usage.table:
        return "truth table"
    uses = () if usage.bracket == "desc" else usage.uses
    titles = list(dict.fromkeys(map(_destination if usage.written else _source, uses)))
    if isinstance(usage.operand, Immediate):
        titles = titles[:1]
    return "; ".join(titles[:_MOST_ROLES]) or _unused(usage)


def kind(usage: Usage) -> str:
    """Its type as the instruction takes it, and its registers if it has several."""
    count, use = usage.registers.bit_count(), next(iter(usage.uses), None)
    span = registers.summary(usage.registers) if count > 1 else ""
    if use is None or usage.bracket == "desc":
        return span
    taken, several = use.type, len({(each.input, each.place) for each in usage.uses}) > 1
    product = use.effect.product if isinstance(use.effect, Async) else None
    if use.operation and use.operation.op is Op.MMA:
        product = use.operation.detail
        taken = product.d if usage.written else (product.a, product.b, product.c, taken)[min(use.argument, 3)]
    elif product and (usage.written or use.input in ("a", "c")):
        taken = product.d if usage.written else getattr(product, use.input)
    elif isinstance(use.effect, Load | Store) and not use.place and count > 1:
        return f"{use.effect.place.size} bytes in {span}" if not use.effect.matrices else span
    packed = 32 * count // taken.bits if product or (usage.written and use.leaf.type.kind == "b") else 1
    title = "" if several and usage.bracket is not None else _type(taken)
    if packed > 1 and title and (product or taken.is_float):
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
    if not isinstance(usage.operand, Immediate):
        return ""
    if not usage.uses:
        return f"{usage.operand.value:,}" if isinstance(usage.operand.value, int) else ""
    use = usage.uses[0]
    if use.operation and use.operation.op is Op.PERMUTE and use.argument == 2:
        return "bytes " + ", ".join(str(use.leaf.detail >> at & 7) for at in (0, 4, 8, 12)) + ", lowest first"
    return text.number_text(use.leaf)
