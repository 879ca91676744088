"""Branches, calls, and the ways in which the lanes of a warp meet again."""

import re

from sassview.sass import registers
from sassview.sass.control import FIRST_WIDE_SM, instruction_size
from sassview.sass.form import Form
from sassview.sass.operands import Immediate, Label, Register, Special
from sassview.sass.semantics import build, layouts
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Barrier, Branch, Effect, Flow, Hint, Set, Sync
from sassview.sass.semantics.entry import Category, Depends, Entry, no_result, table_of
from sassview.sass.semantics.reader import NotModelledError, Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, U32, U64

_BARRIER = re.compile(r"B(\d\d?)")
_NEXT = Expr(Op.NEXT, U64)


def entry(opcode: str, summary: str, unit: str | None, flow: Flow = Flow.NEXT, **more: object) -> Entry:
    usual = {"layout": no_result, "category": Category.CONTROL, "depends": Depends.ANYTHING}
    return Entry(opcode, summary, unit, flow=flow, **usual | more)  # type: ignore[arg-type]


def through_register(form: Form) -> None:
    form.destinations = 0
    if form.sm >= FIRST_WIDE_SM:
        form.widen_registers(2)


def _destination(r: Reader, at: int) -> Expr:
    """A label, an address in the code, a register, or the sum of a register and one of those."""
    operand = r.form.operands[at]
    if isinstance(operand, Immediate):  # raw code and cuobjdump's text have no labels
        r.value(at, U64)
        return Expr(Op.SYMBOL, U64, (), operand.text)
    if not isinstance(operand, Label) or operand.base is None:
        return r.value(at, U64)
    r.operand(at)
    base = number(0, U64) if operand.base.bit is None else build.register(operand.base.bit, U64)
    if operand.offset is None:
        return build.add(base, Expr(Op.SYMBOL, U64, (), operand.name))
    if r.form.opcode.startswith("BRX"):
        return build.add(base, _NEXT, number(operand.offset, U64))
    if r.form.has("REL"):
        return build.add(base, Expr(Op.SYMBOL, U64, (), hex(operand.offset)))
    return build.add(base, number(operand.offset, U64))


@entry("BRA", "Branches to a label.", "branch", Flow.JUMP)
@entry("JMP", "Jumps to an absolute address.", "branch", Flow.JUMP)
def _branch(r: Reader) -> list[Effect]:
    when, how = r.test(0, build.TRUE), r.named("DIV", "CONV", default="")
    require(len(r.sources) in (1, 1 + bool(how)), "this number of operands")
    if how:
        mask = r.value(r.sources[0], U32) if r.sources[1:] else number(-1)
        diverged = Expr(Op.DIVERGED, PRED, (mask,))
        when = build.both(when, diverged if how == "DIV" else build.invert(diverged))
    if r.take("U") and r.take("ANY"):  # lanes whose guard is false go along
        when, r.guard = Expr(Op.VOTE, PRED, (build.both(r.guard, when),), "any"), build.TRUE
    return [Branch(Flow.JUMP, when, _destination(r, r.sources[-1]))]


@entry(
    "BRX",
    "Branches by an offset in a register, most often from a jump table.",
    "branch",
    Flow.JUMP,
    layout=through_register,
)
@entry(
    "BRXU",
    "Branches by an offset in a uniform register, most often from a jump table.",
    "branch",
    Flow.JUMP,
    layout=through_register,
)
@entry("JMX", "Jumps to an address in a register.", "branch", Flow.JUMP, layout=through_register)
@entry("JMXU", "Jumps to an address in a uniform register.", "branch", Flow.JUMP, layout=through_register)
@entry(
    "CALL",
    "Calls a function; with a guard and a plain label, it is only a branch.",
    "branch",
    Flow.CALL,
    layout=through_register,
)
@entry("RET", "Returns to the caller.", "branch", Flow.RETURN, layout=through_register)
def _transfer(r: Reader) -> list[Effect]:
    """The caller puts the address to return to in registers, so a call is only a jump."""
    r.take("REL", "ABS", "NOINC", "NODEC")
    target = _destination(r, r.positions(1)[0])
    if r.form.opcode.startswith("BRX") and isinstance(r.form.operands[r.sources[0]], Register):
        target = build.add(target, _NEXT)
    return [Branch(table_of(r.form.opcode).flow, r.test(0, build.TRUE), target)]


@entry("EXIT", "Ends the thread.", "branch", Flow.EXIT)
@entry("KILL", "Ends the thread, and discards its results.", None, Flow.EXIT)
def _exit(r: Reader) -> list[Effect]:
    return [Branch(Flow.EXIT, r.test(0, build.TRUE))]


@entry("BPT", "Stops at a breakpoint or a trap.", "branch")
def _trap(r: Reader) -> list[Effect]:
    for at in r.sources:
        r.whole(at)
    return [
        Branch(Flow.EXIT, build.TRUE, traps=True) if r.named("TRAP", "INT") == "TRAP" else Hint("breakpoint")
    ]


def _counter_layout(form: Form) -> None:
    form.widen(2)


@Entry(
    "LEPC",
    "Puts an address in the code into a register pair, most often a return address.",
    "alu",
    _counter_layout,
    depends=Depends.ANYTHING,
    uniform=True,
)
def _load_counter(r: Reader) -> list[Set]:
    if r.sources:
        return r.set(_destination(r, r.positions(1)[0]))
    return r.set(build.add(_NEXT, number(-instruction_size(r.sm), U64)))


def _mark_barriers(form: Form) -> None:
    """BSSY fills a barrier, BREAK takes threads out of it, and BMOV.CLEAR empties its source."""
    for position, operand in enumerate(form.operands):
        if named := _BARRIER.fullmatch(operand.text):
            barrier = registers.BARRIER.span(int(named[1]), 1)
            filled = form.opcode == "BSSY" or (form.opcode == "BMOV" and position == 0)
            discarded = form.has("CLEAR") and form.operands[0].text == "RZ"
            if filled or form.opcode == "BREAK" or form.has("CLEAR"):
                form.extra_writes |= barrier
            if not filled and not discarded:
                form.extra_reads |= barrier


def _convergence_layout(form: Form) -> None:
    form.destinations = 0
    _mark_barriers(form)


def _barrier_move_layout(form: Form) -> None:
    layouts.wide_by_modifier(form)
    _mark_barriers(form)


def _barrier(r: Reader, at: int) -> Expr:
    """It holds the mask of the lanes that are to meet."""
    name = r.word(at)
    if not _BARRIER.fullmatch(name) or name not in registers.BIT_OF:
        raise NotModelledError(f"the operand {name}")
    return build.register(registers.BIT_OF[name], U32)


@entry(
    "BSSY",
    "Notes which threads are here, so that they can meet again at the matching BSYNC.",
    "none",
    layout=_convergence_layout,
    depends=Depends.CONVERGENCE,
)
def _expect_rejoin(r: Reader) -> list[Effect]:
    r.take("RECONVERGENT", "RELIABLE")
    barrier, label = r.positions(2)
    inputs = {"at": _destination(r, label), "when": r.test(0, build.TRUE)}
    return [Barrier(Sync.REJOIN_BEGIN, inputs, targets=(_barrier(r, barrier),))]


@entry("BSYNC", "Waits for the threads that the matching BSSY noted.", "none", layout=_convergence_layout)
@entry(
    "BREAK",
    "Takes threads out of a convergence barrier, so that BSYNC does not wait for them.",
    "none",
    layout=_convergence_layout,
)
def _rejoin(r: Reader) -> list[Effect]:
    r.take("RECONVERGENT", "RELIABLE")
    inputs = {"lanes": _barrier(r, r.positions(1)[0]), "when": r.test(0, build.TRUE)}
    if r.form.opcode == "BSYNC":
        return [Barrier(Sync.REJOIN, inputs)]
    return [Barrier(Sync.REJOIN_LEAVE, inputs, targets=(inputs["lanes"],))]


@Entry(
    "BMOV",
    "Moves the state of a convergence barrier, most often to save it around a call.",
    "none",
    _barrier_move_layout,
    depends=Depends.ANYTHING,
)
def _move_barrier(r: Reader) -> list[Set]:
    [at] = r.positions(1)
    require(r.take("32"))
    named = isinstance(r.form.operands[at], Special)
    value = _barrier(r, at) if named else r.value(at, U32)
    cleared = [Set(value, number(0))] if named and r.take("CLEAR") else []
    return cleared + (
        [Set(_barrier(r, 0), value)] if isinstance(r.form.operands[0], Special) else r.set(value)
    )


@entry("WARPSYNC", "Waits for the named threads of the warp.", "none", layout=_convergence_layout)
def _sync_warp(r: Reader) -> list[Effect]:
    everyone, collective = r.take("ALL"), r.take("COLLECTIVE")
    options = ("exclusive",) * (r.take("EXCLUSIVE") or collective)  # lanes with another mask do not go along
    sources = r.positions((not everyone) + collective)
    inputs = {"lanes": number(-1) if everyone else r.value(sources[0], U32), "when": r.test(0, build.TRUE)}
    inputs |= {"until": _destination(r, sources[-1])} if collective else {}
    return [Barrier(Sync.WARP, inputs, options=options)]


@entry("NOP", "Does nothing.", "none", category=Category.OTHER, depends=Depends.OPERANDS, before_volta=True)
@entry(
    "YIELD",
    "Lets other threads of a divergent warp run.",
    "none",
    category=Category.OTHER,
    depends=Depends.CONVERGENCE,
)
@entry("ENDCOLLECTIVE", "Ends the stretch that WARPSYNC.COLLECTIVE began.", "none", category=Category.OTHER)
@entry(
    "NANOSLEEP",
    "Suspends the thread for about the given number of nanoseconds.",
    None,
    category=Category.OTHER,
)
@entry("PMTRIG", "Signals an event to the performance counters.", None, category=Category.OTHER)
def _hint(r: Reader) -> list[Effect]:
    r.take("WARP", "SYNCS", "TRIG")
    inputs = [r.value(at, U32) for at in r.sources] + [r.predicate(at) for at in r.tests]
    return [Hint(r.form.opcode.lower(), tuple(inputs))]


entry("RTT", "Returns from a trap handler.", None, Flow.EXIT, category=Category.OTHER).add()
entry("SETCTAID", "Sets the block's index.", None, category=Category.OTHER).add()
entry(
    "SETLMEMBASE",
    "Sets the address at which local memory starts.",
    None,
    category=Category.OTHER,
    layout=through_register,
).add()
entry(
    "UTRACEEVENT",
    "Records an event for tracing, once for the whole warp.",
    None,
    category=Category.OTHER,
    layout=None,
).add()
