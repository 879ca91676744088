"""What a stall reason means at an instruction. The hardware has one name for several kinds of wait."""

from enum import Enum

from sassview.sass.instruction import Instruction
from sassview.sass.semantics.entry import Category


class Stall(Enum):
    """Each value continues "The warp"."""

    LOAD = "waits for a load from global, local or texture memory"
    ATOMIC = "waits for the result of an atomic"
    COPY = "waits for an asynchronous copy"
    SOURCES = "waits to overwrite a register that an earlier instruction has yet to read"
    SHARED = "waits for shared memory"
    CONSTANT = "waits for a load from constant memory"
    EXCHANGE = "waits for a shuffle or another exchange within the warp"
    FUNCTION = "waits for a special function or a conversion"
    SPECIAL_REGISTER = "waits for a special register"
    DOUBLE = "waits for a result of the FP64 pipe"
    TENSOR = "waits for a result of the tensor cores"
    VARIABLE = "waits for a result of variable latency, as from shared memory or a special function"
    FIXED = "waits out the fixed latency of an earlier instruction"
    BLOCK = "waits at a barrier for the other warps of its block"
    CLUSTER = "waits at a barrier for the other warps of its cluster"
    MBARRIER = "waits for an mbarrier, which other warps or a bulk copy complete"
    FENCE = "waits at a fence until its earlier writes are visible"
    WGMMA = "waits for its own wgmma to finish"
    WARPGROUP = "waits to start a wgmma together with the rest of its warpgroup"
    PIPE = "is ready, and its arithmetic pipe is busy"
    DOUBLE_PIPE = "is ready, and the FP64 pipe is busy"
    TENSOR_PIPE = "is ready, and the tensor cores are busy"
    SHARED_QUEUE = "is ready, and the queue for shared memory and special functions is full"
    COMMON_QUEUE = "is ready, and the queue that it has in common with shared memory is full"
    GLOBAL_QUEUE = "is ready, and the queue for global and local memory is full"
    TEXTURE_QUEUE = "is ready, and the texture queue is full"
    UNIT_QUEUE = "is ready, and the queue of the unit that runs it is full"
    DISPATCH = "was chosen, and held back by a conflict on the way to its pipe"
    NOT_SELECTED = "is ready, and the scheduler chose another warp"
    ISSUE = "issues"
    FETCH = "waits for its next instruction to be fetched"
    BRANCH = "waits for the branch that leads here"
    CONSTANT_MISS = "waits for a constant that missed its cache"
    DRAIN = "has exited, and waits for its stores to finish"
    SLEEP = "sleeps"
    YIELD = "has only threads that sleep, have yielded, or wait for each other"
    UNNAMED = "waits for something that the hardware does not name"
    NO_COLUMN = "waits for a reason that this file has no column for"
    UNKNOWN = "waits for a reason that sassview does not know"


_BY_REASON = {
    "long_scoreboard": Stall.LOAD,
    "short_scoreboard": Stall.VARIABLE,
    "wait": Stall.FIXED,
    "barrier": Stall.BLOCK,
    "membar": Stall.FENCE,
    "gmma": Stall.WARPGROUP,
    "warpgroup_arrive": Stall.WARPGROUP,
    "math_pipe_throttle": Stall.PIPE,
    "mio_throttle": Stall.COMMON_QUEUE,
    "lg_throttle": Stall.GLOBAL_QUEUE,
    "tex_throttle": Stall.UNIT_QUEUE,
    "dispatch_stall": Stall.DISPATCH,
    "not_selected": Stall.NOT_SELECTED,
    "selected": Stall.ISSUE,
    "no_instructions": Stall.FETCH,
    "branch_resolving": Stall.BRANCH,
    "imc_miss": Stall.CONSTANT_MISS,
    "drain": Stall.DRAIN,
    "sleeping": Stall.YIELD,
    "misc": Stall.UNNAMED,
    "other": Stall.NO_COLUMN,
}
# What is awaited: by the start of the producer's opcode, or else by its category.
_BY_OPCODE = {
    ("SYNCS", "USYNCS"): Stall.MBARRIER,
    ("LDGSTS", "LDGDEPBAR", "UTMA", "UBLK"): Stall.COPY,
    ("MEMBAR", "FENCE", "ERRBAR", "CGAERRBAR", "CCTL"): Stall.FENCE,
    ("ATOM", "SUATOM"): Stall.ATOMIC,
    ("S2R", "S2UR"): Stall.SPECIAL_REGISTER,
}
_BY_CATEGORY = {
    Category.GLOBAL: Stall.LOAD,
    Category.LOCAL: Stall.LOAD,
    Category.TEXTURE: Stall.LOAD,
    Category.SHARED: Stall.SHARED,
    Category.CONSTANT: Stall.CONSTANT,
    Category.EXCHANGE: Stall.EXCHANGE,
    Category.SPECIAL: Stall.FUNCTION,
    Category.TENSOR: Stall.TENSOR,
}
_QUEUES = {
    ("mio_throttle", Category.SHARED): Stall.SHARED_QUEUE,
    ("mio_throttle", Category.SPECIAL): Stall.SHARED_QUEUE,
    ("tex_throttle", Category.TEXTURE): Stall.TEXTURE_QUEUE,
}
_THROTTLES = ("math_pipe_throttle", "mio_throttle", "tex_throttle")
_CONVERSIONS = ("I2F", "F2I", "F2F", "FRND")
# What the hardware counts as the long scoreboard.
FAR = (Stall.LOAD, Stall.ATOMIC, Stall.COPY, Stall.MBARRIER, Stall.FENCE)


def awaits_wgmma(reason: str, waiter: Instruction) -> bool:
    """The hardware counts wgmma.wait_group as a barrier."""
    return reason in ("barrier", "gmma", "warpgroup_arrive") and waiter.mnemonic.startswith(
        "WARPGROUP.DEPBAR"
    )


def result_of(producer: Instruction) -> Stall:
    """A wait for this instruction to finish."""
    if producer.opcode == "ATOMS":
        return Stall.SHARED
    if producer.category is Category.DOUBLE or (
        producer.opcode in _CONVERSIONS and "F64" in producer.modifiers
    ):
        return Stall.DOUBLE
    named = (stall for starts, stall in _BY_OPCODE.items() if producer.opcode.startswith(starts))
    return next(named, _BY_CATEGORY.get(producer.category, Stall.VARIABLE))


def _throttle(reason: str, waiter: Instruction) -> Stall:
    """A GPU with little FP64 runs it behind the texture queue, with DMMA and conversions of 64 bits."""
    family = waiter.category
    wide = waiter.opcode in _CONVERSIONS and any(each.endswith("64") for each in waiter.modifiers)
    if family is Category.DOUBLE or (reason == "tex_throttle" and (wide or waiter.opcode == "DMMA")):
        return Stall.DOUBLE_PIPE
    if family is Category.TENSOR:
        return Stall.TENSOR_PIPE
    return _QUEUES.get((reason, family), _BY_REASON[reason])


def of(reason: str, waiter: Instruction, producer: Instruction | None = None, result: bool = True) -> Stall:
    """Without `result`, the wait is only for the producer to read its registers."""
    if awaits_wgmma(reason, waiter):
        return Stall.WGMMA
    if reason in _THROTTLES:
        return _throttle(reason, waiter)
    if producer and reason.endswith("scoreboard"):
        return result_of(producer) if result else Stall.SOURCES
    if producer and reason == "sleeping":
        return Stall.MBARRIER if "SYNCS" in producer.modifiers else Stall.SLEEP
    if reason == "barrier" and (producer or waiter).opcode.startswith("UCGABAR"):
        return Stall.CLUSTER
    return _BY_REASON.get(reason, Stall.UNKNOWN)
