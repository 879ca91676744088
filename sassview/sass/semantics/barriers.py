"""Barriers of a block, a cluster and a grid, barriers in shared memory, fences, and waits for work."""

import re

from sassview.sass.form import Form
from sassview.sass.operands import Register
from sassview.sass.semantics import build, layouts, memory
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Barrier, Effect, Hint, Place, Set, Space, Sync
from sassview.sass.semantics.entry import Access, Action, Category, Depends, Entry, no_result
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B64, PRED, U32

_SCOREBOARDS = re.compile(r"\{[0-5](?:,[0-5])*\}")
_WITHOUT_OPERANDS = {
    "UCGABAR_ARV": Sync.CLUSTER_ARRIVE,
    "UCGABAR_WAIT": Sync.CLUSTER_WAIT,
    "ACQBULK": Sync.GRID_WAIT,
    "PREEXIT": Sync.GRID_RELEASE,
    "LDGDEPBAR": Sync.COMMIT_COPIES,
    "UTMACMDFLUSH": Sync.COMMIT_BULK,
}
MBARRIER = (Access(Space.SHARED, Action.ATOMIC),)


def entry(opcode: str, summary: str, unit: str | None, **more: object) -> Entry:
    usual = {"layout": no_result, "category": Category.BARRIER, "depends": Depends.ANYTHING}
    return Entry(opcode, summary, unit, **usual | more)  # type: ignore[arg-type]


def mbarrier(address: Expr) -> Place:
    return Place(Space.SHARED, address, 8, ordered=True)


@entry("BAR", "Meets the block's other threads at a numbered barrier.", "barrier", before_volta=True)
def _block_barrier(r: Reader) -> list[Effect]:
    """No count, or 0, is the whole block. One register for both has the count above the barrier's number."""
    how = r.named("SYNC", "ARV", "RED")
    r.take("DEFER_BLOCKING")
    require(len(r.sources) in (1, 2), "this number of operands")
    barrier, threads = [*(r.value(at, U32) for at in r.sources), number(0)][:2]
    if all(isinstance(r.form.operands[at], Register) for at in r.sources) and r.sources[1:]:
        require(barrier == threads)
        threads = build.shift_right(threads, number(4))
    inputs = {"barrier": build.both(barrier, number(0xF)), "threads": build.both(threads, number(0xFFF))}
    if how != "RED":
        return [Barrier(Sync.BLOCK if how == "SYNC" else Sync.BLOCK_ARRIVE, inputs)]
    return [Barrier(Sync.BLOCK, inputs | {"test": r.test()}, options=(r.named("POPC", "AND", "OR").lower(),))]


@entry(
    "B2R",
    "Reads a barrier's state, or the result of BAR.RED.",
    "special",
    layout=layouts.two_results,
    category=Category.OTHER,
)
def _barrier_result(r: Reader) -> list[Set]:
    require(r.take("RESULT"))
    return r.set(Expr(Op.BARRIER_RESULT, U32), Expr(Op.BARRIER_RESULT, PRED))


@entry("UCGABAR_ARV", "Arrives at the barrier of a cluster of blocks.", None)
@entry("UCGABAR_WAIT", "Waits at the barrier of a cluster of blocks.", None)
@entry(
    "ACQBULK", "Waits until the grids that this one depends on have finished.", None, category=Category.OTHER
)
@entry("PREEXIT", "Lets the grids that depend on this one start.", None, category=Category.OTHER)
@entry(
    "LDGDEPBAR",
    "Closes a group of LDGSTS copies, and holds a scoreboard until they finish.",
    "global",
    category=Category.GLOBAL,
)
@entry(
    "UTMACMDFLUSH",
    "Closes a group of bulk copies, so that it can be waited for.",
    "none",
    category=Category.OTHER,
)
def _signal(r: Reader) -> list[Effect]:
    return [Barrier(_WITHOUT_OPERANDS[r.form.opcode], {})]


@entry(
    "ERRBAR",
    "Waits until errors of earlier instructions have been reported.",
    "none",
    category=Category.OTHER,
)
@entry(
    "CGAERRBAR",
    "Waits until errors of earlier accesses within the cluster have been reported.",
    "none",
    category=Category.OTHER,
)
@entry("ACQSHMINIT", "Waits until shared memory has been initialised.", None, category=Category.OTHER)
def _wait_for_the_machine(r: Reader) -> list[Effect]:
    return [Hint("wait_for_shared_memory" if r.form.opcode == "ACQSHMINIT" else "wait_for_errors")]


@entry("MEMBAR", "Makes earlier memory accesses visible before later ones.", None, before_volta=True)
def _fence(r: Reader) -> list[Effect]:
    options = r.named("SC", "ALL", "MMIO", default=""), r.named("CTA", "SM", "GPU", "GL", "SYS", "VC")
    r.take("IVALLD")
    return [Barrier(Sync.FENCE, {}, options=tuple(each.lower() for each in options if each))]


@entry("FENCE", "Orders ordinary memory accesses against those that run in the background.", "none")
def _proxy_fence(r: Reader) -> list[Effect]:
    require(r.take("VIEW") and r.take("ASYNC"))
    space = r.choose({"S": Space.SHARED, "G": Space.GLOBAL, "T": Space.TENSOR}, Space.GENERIC)
    return [Barrier(Sync.PROXY_FENCE, {}, options=(space,))]


@entry(
    "DEPBAR",
    "Waits until a scoreboard has counted down far enough.",
    "none",
    category=Category.OTHER,
    before_volta=True,
)
def _wait_for_scoreboards(r: Reader) -> list[Effect]:
    """Each input is the most that its scoreboard may still count."""
    left, most = list(r.sources), {}
    if r.take("LE"):
        require(left[1:] and re.fullmatch("SB[0-5]", name := r.word(left[0])))
        most[name], left = r.value(left[1], U32), left[2:]
    for at in left:
        require(_SCOREBOARDS.fullmatch(listed := r.word(at)), f"the operand {listed}")
        most |= {f"SB{each}": number(0) for each in listed[1:-1].split(",")}
    return [Barrier(Sync.SCOREBOARD, most)]


@entry(
    "WARPGROUP",
    "Orders four warps' background matrix products against their use of registers.",
    "none",
    forms={
        "ARRIVE": "Waits for the warp's earlier accesses to the registers that the next matrix products use.",
        "DEPBAR.*": "Waits until at most the given number of groups of matrix products still run.",
    },
)
def _order_products(r: Reader) -> list[Effect]:
    if r.take("ARRIVE"):
        return [Barrier(Sync.PRODUCTS_BEGIN, {})]
    require(r.take("DEPBAR") and r.take("LE"))
    counter, most = r.positions(2)
    r.word(counter, "gsb0")
    return [Barrier(Sync.PRODUCTS_WAIT, {"remaining": r.value(most, U32)})]


def _mbarrier_layout(form: Form) -> None:
    addresses, values = form.addresses, form.values
    form.destinations = addresses[0] if addresses else 0
    if form.has("EXCH") and form.has("64"):
        form.widen_registers(2)
    elif form.has("ARRIVE") and form.has("TRANS64") and values:
        form.widths[values[0]] = 2


@entry(
    "SYNCS",
    "Operates on a barrier in shared memory, which counts arrivals and bytes.",
    "shared_atomic",
    layout=_mbarrier_layout,
    accesses=MBARRIER,
    modifiers={"TMASK": "the phase must not end by this arrival"},
)
def _mbarrier(r: Reader) -> list[Effect]:
    """A modifier gives the arrivals and the bytes to expect: 0, 1, R for the register, X for its negative."""
    how = r.named("EXCH", "ARRIVE", "PHASECHK", "CCTL")
    if how == "CCTL":
        r.named("IV", "IVALL")
        return [Hint("invalidate_mbarrier", tuple(r.address(at) for at in r.sources))]
    address, at = r.positions(2)
    places = (mbarrier(r.address(address)),)
    require(r.take("64" if how == "EXCH" else "TRANS64"))
    if how == "EXCH":
        return [Barrier(Sync.MBARRIER_INIT, {"state": r.value(at, B64)}, places, (r.target(B64),))]
    value = r.value(at, U32)
    if how == "PHASECHK":
        options = ("suspends",) * r.take("TRYWAIT")
        return [
            Barrier(Sync.MBARRIER_TEST, {"parity": build.part(value, 31, PRED)}, places, (r.flag(),), options)
        ]
    amounts = {"0": number(0), "1": number(1), "R": value, "X": build.negate(value)}
    arrivals, count = found.groups() if (found := r.matching("A([01R])T([01RX])")) else "1R"
    r.take("RED", "TMASK")
    inputs, options = {"arrivals": amounts[arrivals], "bytes": amounts[count]}, ("drops",) * r.take("OPTOUT")
    return [Barrier(Sync.MBARRIER_ARRIVE, inputs, places, (r.target(B64),), options)]


@entry(
    "ARRIVES",
    "Arrives at a barrier in shared memory once the earlier LDGSTS copies finish.",
    "shared_atomic",
    layout=memory.command_layout,
    category=Category.OTHER,
    accesses=MBARRIER,
)
def _arrive_after_copies(r: Reader) -> list[Effect]:
    require(r.take("LDGSTSBAR") and r.take("64"))
    arrives = r.named("ARVCNT", "TRANSCNT", default="ARVCNT") == "ARVCNT"
    inputs = {"arrivals": number(int(arrives)), "bytes": number(0 if arrives else -1)}
    return [Barrier(Sync.MBARRIER_AFTER_COPIES, inputs, (mbarrier(r.address(r.positions(1)[0])),))]


def _budget_layout(form: Form) -> None:
    form.destinations = int(bool(form.operands) and 0 not in form.values)


@entry(
    "USETMAXREG",
    "Changes how many registers each thread of this warp owns.",
    None,
    layout=_budget_layout,
    category=Category.OTHER,
)
def _set_register_budget(r: Reader) -> list[Effect]:
    require(r.take("CTAPOOL"))
    how = r.choose({"TRY_ALLOC": "more", "DEALLOC": "fewer"})
    return [Barrier(Sync.REGISTERS, {"registers": r.values(U32)[0]}, targets=(r.flag(),), options=(how,))]


@entry("USETSHMSZ", "Changes how much shared memory the block owns.", None, category=Category.OTHER)
def _set_shared_size(r: Reader) -> list[Effect]:
    return [Barrier(Sync.SHARED_SIZE, {} if r.take("FLUSH") else {"bytes": r.values(U32)[0]})]


entry("R2B", "Restores a barrier's state from a register.", "special", category=Category.OTHER).add()
entry("WARPGROUPSET", "Sets the counters of a group of four warps.", None, category=Category.OTHER).add()
entry("SYNCSU", "Works on a barrier in shared memory, as SYNCS does.", None, layout=None).add()
entry("USYNCS", "Works on a barrier in shared memory, as SYNCS does.", None, layout=None).add()
