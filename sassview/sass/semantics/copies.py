"""Copies that run in the background: `cp.async`, bulk copies, and the tensor memory accelerator's tiles."""

from sassview.sass.form import Form
from sassview.sass.operands import Memory
from sassview.sass.semantics import atomics, barriers, build, memory, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Async, Atomic, Effect, Hint, Place, Reduction, Space, Store, Work
from sassview.sass.semantics.entry import Access, Action, Category, Depends, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import U16, U32, U64

TENSOR_MAP_BYTES = 128
_BULK_UNIT = 16  # bytes
_TO_SHARED = (Access(Space.SHARED, Action.STORE), Access(Space.GLOBAL, Action.LOAD))
_FROM_SHARED = (Access(Space.SHARED, Action.LOAD), Access(Space.GLOBAL, Action.STORE))
_TILE_MODES = ("IM2COL", "GATHER4", "SCATTER4", "W", "W128", "2CTA")
_WINDOW_MODES = {
    "W": "unrolls the windows of a convolution along its width only",
    "W128": "as .W, for 128 pixels",
}


def _entry(opcode: str, summary: str, layout: object, unit: str | None = "bulk", **more: object) -> Entry:
    usual = {"category": Category.GLOBAL, "depends": Depends.ANYTHING}
    return Entry(opcode, summary, unit, layout, **usual | more)  # type: ignore[arg-type]


def _copy_layout(form: Form) -> None:
    form.destinations = 0
    form.widen(1, 2 if form.has("E") else 1)


@_entry(
    "LDGSTS",
    "Copies from global to shared memory in the background, through no register.",
    _copy_layout,
    "global",
    accesses=_TO_SHARED,
    size=memory.size,
)
def _copy(r: Reader) -> list[Effect]:
    """With .ZFILL, the low bits of the source's address are the number of bytes that are not read."""
    size, (first, second) = memory.data_type(r).bits // 8, r.positions(2)
    source, target = memory.place(r, second, Space.GLOBAL, size), Place(Space.SHARED, r.address(first), size)
    count = number(size)
    if r.take("ZFILL"):
        count = build.add(count, build.negate(build.both(build.typed(source.address, U32), number(size - 1))))
    inputs = {"bytes": count, "when": r.test(0, build.TRUE)}
    return [Async(Work.COPY, inputs, (target, source), options=("bypass",) * r.take("BYPASS"))]


def _without_cache_hint(r: Reader) -> list[int]:
    """The sources, less a last one that only gives a policy for L2."""
    last = r.form.operands[-1] if r.sources else None
    if isinstance(last, Memory) and last.prefix == "desc":
        r.words(r.sources[-1], "desc")
        return r.sources[:-1]
    return r.sources


def _tile_layout(form: Form) -> None:
    """The first vector holds the shared address and the barrier, if any, then the coordinates."""
    form.destinations = 0
    dimensions = form.match(r"([1-5])D")
    form.exact &= dimensions is not None
    coordinates = 5 if form.has("GATHER4", "SCATTER4") else int(dimensions[1]) if dimensions else 0
    form.widen({"UTMALDG": 2, "UTMAPF": 0, "UTMAL2CCTL": 0}.get(form.opcode, 1) + coordinates, 2)


def _tile(r: Reader, leading: int) -> tuple[list[Expr], Place, dict[str, Expr], tuple[str, ...]]:
    """The words before the coordinates, the tensor map, the inputs and the options."""
    sources, options = _without_cache_hint(r), tuple(each.lower() for each in _TILE_MODES if r.take(each))
    require(r.matching("[1-5]D") and len(sources) in (2, 3))
    words = r.words(sources[0])
    inputs = {f"coordinate{axis}": build.typed(each, types.S32) for axis, each in enumerate(words[leading:])}
    if r.take("MULTICAST"):
        require(sources[2:])
        inputs["blocks"] = build.part(r.value(sources[2], U32), 16, U16)
    if sources[2:] and {"im2col", "w", "w128"}.intersection(options):
        inputs["offsets"] = r.value(sources[2], U32)
    return (
        words[:leading],
        Place(Space.GENERIC, r.address(sources[1], U64), TENSOR_MAP_BYTES),
        inputs,
        options,
    )


@_entry(
    "UTMALDG",
    "Starts the tensor memory accelerator copying a tile from global to shared memory.",
    _tile_layout,
    accesses=_TO_SHARED,
    modifiers=_WINDOW_MODES,
)
def _load_tile(r: Reader) -> list[Effect]:
    (target, barrier), tensor, inputs, options = _tile(r, 2)
    places = (Place(Space.SHARED, target, 0), tensor, barriers.mbarrier(barrier))
    return [Async(Work.TENSOR_LOAD, inputs, places, options=options)]


@_entry(
    "UTMASTG",
    "Starts the tensor memory accelerator copying a tile from shared to global memory.",
    _tile_layout,
    accesses=_FROM_SHARED,
)
@_entry(
    "UTMAREDG",
    "Starts the tensor memory accelerator reducing a tile from shared into global memory.",
    _tile_layout,
    accesses=(_FROM_SHARED[0], Access(Space.GLOBAL, Action.ATOMIC)),
)
def _store_tile(r: Reader) -> list[Effect]:
    reduction = Reduction(r.named(*atomics.REDUCTIONS), None) if r.form.opcode == "UTMAREDG" else None
    (source,), tensor, inputs, options = _tile(r, 1)
    places = (tensor, Place(Space.SHARED, source, 0))
    return [Async(Work.TENSOR_STORE, inputs, places, options=options, reduction=reduction)]


@_entry(
    "UTMAPF",
    "Starts the tensor memory accelerator fetching a tile into the L2 cache.",
    _tile_layout,
    modifiers=_WINDOW_MODES,
)
@_entry(
    "UTMAL2CCTL",
    "Has the tensor memory accelerator act on a tile in the L2 cache, such as by prefetching it.",
    _tile_layout,
    None,
)
def _prefetch_tile(r: Reader) -> list[Effect]:
    require(r.take("L2", "PF"))
    _, tensor, inputs, _ = _tile(r, 0)
    return [Hint("prefetch_tile", (tensor.address, *inputs.values()))]


def _bulk_layout(form: Form) -> None:
    """A target in shared memory comes with its barrier, and a source there is one word."""
    form.destinations = 0
    form.widen(2, 1 if form.modifiers[1:2] == ("S",) else 2)


def _bulk_bytes(value: Expr) -> Expr:
    return build.multiply(build.convert(build.part(value, 0, U16), U32), number(_BULK_UNIT))


@_entry(
    "UBLKCP",
    "Starts copying a run of bytes; the modifiers name the destination, then the source.",
    _bulk_layout,
    modifiers={"DST_G_BYTE_MASK": "writes only those of each 16 bytes that a mask names"},
)
@_entry(
    "UBLKRED",
    "Starts reducing a run of values; the modifiers name the destination, then the source.",
    _bulk_layout,
)
def _bulk_copy(r: Reader) -> list[Effect]:
    """The last source has the size in its lower half, and a mask of blocks or of bytes in its upper."""
    sources, spaces = _without_cache_hint(r), [r.choose({"S": Space.SHARED, "G": Space.GLOBAL}) for _ in "ts"]
    require(len(sources) == 3, "this number of operands")
    source = Place(spaces[1], r.address(sources[1], U64 if spaces[1] is Space.GLOBAL else U32), 0)
    if spaces[0] is Space.GLOBAL:
        places: tuple[Place, ...] = (Place(Space.GLOBAL, r.address(sources[0], U64), 0), source)
    else:
        target, barrier = r.words(sources[0])
        places = (Place(Space.SHARED, target, 0), source, barriers.mbarrier(barrier))
    size, reduction = r.value(sources[2], U32), None
    inputs = {"bytes": _bulk_bytes(size)} | (
        {"blocks": build.part(size, 16, U16)} if r.take("MULTICAST") else {}
    )
    if spaces[0] is Space.GLOBAL and r.form.opcode == "UBLKCP" and r.take("DST_G_BYTE_MASK"):
        inputs["byte_mask"] = build.part(size, 16, U16)
    if r.form.opcode == "UBLKRED":
        reduction = Reduction(r.named(*atomics.REDUCTIONS), memory.element_type(r))
        r.take("RN")
    memory.is_ordered(r)
    return [Async(Work.BULK_COPY, inputs, places, reduction=reduction)]


def _range_layout(form: Form) -> None:
    form.destinations = 0
    if form.operands:  # .IVALL needs no address
        form.widen(2)


@_entry("UBLKPF", "Starts fetching a run of bytes into the L2 cache.", _range_layout)
@_entry(
    "UBLKL2CCTL", "Acts on a run of bytes in the L2 cache, such as by prefetching it.", _range_layout, None
)
def _prefetch_bulk(r: Reader) -> list[Effect]:
    sources = _without_cache_hint(r)
    require(r.take("L2", "PF") and len(sources) == 2)
    return [Hint("prefetch_bulk", (r.address(sources[0], U64), _bulk_bytes(r.value(sources[1], U32))))]


@_entry(
    "UTMACCTL",
    "Prefetches or drops the cached copy of a tensor map.",
    _range_layout,
    None,
    category=Category.OTHER,
)
def _control_tensor_maps(r: Reader) -> list[Effect]:
    name = r.choose(
        {"PF": "prefetch_tensor_map", "IV": "invalidate_tensor_map", "IVALL": "invalidate_tensor_maps"}
    )
    return [Hint(name, tuple(r.address(at, U64) for at in r.sources))]


def _remote_layout(form: Form) -> None:
    memory.layout(form)
    form.widths.update(dict.fromkeys(form.addresses, 2))


@memory.entry(
    "STAS",
    "Stores to a cluster's shared memory without waiting, and tells a barrier when it is done.",
    Space.SHARED,
    Action.STORE,
    unit="shared_atomic",
    layout=_remote_layout,
    depends=Depends.ANYTHING,
)
@memory.entry(
    "REDAS",
    "Updates a cluster's shared memory without waiting, and tells a barrier when it is done.",
    Space.SHARED,
    Action.ATOMIC,
    unit="shared_atomic",
    layout=_remote_layout,
    depends=Depends.ANYTHING,
)
def _remote_store(r: Reader) -> list[Effect]:
    """The pair in brackets is the address and that of the barrier."""
    name = r.named(*atomics.REDUCTIONS) if r.form.opcode == "REDAS" else ""
    kind, (at, value) = memory.element_type(r), r.positions(2)
    where = r.memory(at)
    require(
        len(where.terms) == 1 and where.terms[0].scale == 1 and not where.symbol, f"the operand {where.text}"
    )
    target, barrier = build.parts(build.register(where.terms[0].bit, U64), U32)
    places = (
        Place(Space.SHARED, build.add(target, number(where.offset)), kind.bits // 8),
        barriers.mbarrier(barrier),
    )
    reduction = Reduction(name, kind) if name else None
    return [Async(Work.REMOTE_STORE, {"value": r.value(value, kind)}, places, reduction=reduction)]


@memory.entry(
    "USTGR",
    "Stores to global memory once for the whole warp, without waiting, and releases earlier writes.",
    Space.GLOBAL,
    Action.STORE,
    unit=None,
    depends=Depends.ANYTHING,
)
@memory.entry(
    "UREDGR",
    "Updates global memory once for the whole warp, without waiting, and releases earlier writes.",
    Space.GLOBAL,
    Action.ATOMIC,
    unit=None,
    depends=Depends.ANYTHING,
)
def _store_and_release(r: Reader) -> list[Effect]:
    target = memory.own_place(r)._replace(ordered=True)
    if r.form.opcode == "USTGR":
        return [Store(target, (r.value(r.positions(2)[1], memory.data_type(r)),))]
    name, kind = r.named(*atomics.REDUCTIONS), memory.element_type(r)
    require(kind.bits == 8 * target.size)
    value = r.value(r.positions(2)[1], kind)
    stored = atomics.combined(name, Expr(Op.OLD, kind), value)
    return [Atomic(target, stored, reduction=Reduction(name, kind), operands=(value,))]


@_entry("UMEMSETS", "Fills a range of shared memory.", memory.command_layout, None, category=Category.OTHER)
def _fill(r: Reader) -> list[Effect]:
    target, value, count = r.positions(3)
    require(r.take("64") and r.value(value, U32).number == 0)
    size = build.multiply(r.value(count, U32), number(8))
    return [Async(Work.FILL, {"bytes": size}, (Place(Space.SHARED, r.address(target), 0),))]


@_entry(
    "UGETNEXTWORKID",
    "Asks to take over the work of a cluster that has not started yet.",
    memory.command_layout,
    None,
    category=Category.OTHER,
)
def _next_cluster(r: Reader) -> list[Effect]:
    (answer, barrier), how = map(r.address, r.positions(2)), r.named("SELFCAST", "BROADCAST").lower()
    return [
        Async(
            Work.NEXT_CLUSTER,
            {},
            (Place(Space.SHARED, answer, 16), barriers.mbarrier(barrier)),
            options=(how,),
        )
    ]
