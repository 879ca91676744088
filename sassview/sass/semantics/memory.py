"""Loads and stores in every address space, and the control of caches."""

import functools
import re

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.semantics import build, types
from sassview.sass.semantics.effects import Effect, Hint, Load, Matrices, Place, Reduction, Set, Space, Store
from sassview.sass.semantics.entry import Access, Action, Category, Depends, Entry, Modifiers, table_of
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, FLOATS, PRED, S8, S16, S32, S64, U8, U16, U32, U64, Type

_NARROW = {"U8": U8, "S8": S8, "U16": U16, "S16": S16}
_DATA_TYPES = _NARROW | {name: types.untyped(min(128, int(name))) for name in ("32", "64", "128", "256")}
_BYTES = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "S64": 8, "U64": 8, "F64": 8}
_BYTES |= {"96": 12, "128": 16, "256": 32}
_VECTOR = re.compile(r"(B?F16|F32|E\dM\d)x(\d\d?)")
ORDERING = ("STRONG", "MMIO")
_SCOPES = ("CTA", "SM", "GPU", "SYS", "VC", "GL")
_CACHING: tuple[str, ...] = (
    "EF",
    "EL",
    "EU",
    "LU",
    "NA",
    "LTC64B",
    "LTC128B",
    "LTC256B",
    "ENL2",
    "EFL2",
    "ELL2",
    "U",
)
_CACHING += ("CONSTANT", "PRIVATE", "CG", "CI", "CS", "CV", "WT")
_CATEGORIES = {Space.SHARED: Category.SHARED, Space.LOCAL: Category.LOCAL}
_UNITS = {Space.SHARED: "shared", Space.LOCAL: "local"}
_WINDOWS = {"G": "global", "S": "shared", "L": "local", "D": "cluster"}


@functools.lru_cache(maxsize=1 << 10)
def size(modifiers: Modifiers) -> int:
    """The bytes for one thread."""
    for name in modifiers:
        if vector := _VECTOR.fullmatch(name):
            return (FLOATS[vector[1]].bits if vector[1] in FLOATS else 8) * int(vector[2]) // 8
    return next((_BYTES[name] for name in modifiers if name in _BYTES), 4)


def data_registers(form: Form) -> int:
    """In one operand. 256 bits take two operands."""
    return min(4, -(-size(form.modifiers) // 4))


def layout(form: Form) -> None:
    """Operands before the address are written, and those after it are read."""
    addresses = form.addresses
    form.exact &= bool(addresses)
    form.destinations = addresses[0] if addresses else 0
    form.widen_registers(data_registers(form))
    if form.has("E"):
        form.widths.update(dict.fromkeys(addresses, 2))


def command_layout(form: Form) -> None:
    """Acts on a cache or a queue, for one address or as a whole."""
    form.destinations = 0
    if form.has("E"):
        form.widths.update(dict.fromkeys(form.addresses, 2))


def data_type(r: Reader) -> Type:
    """Of one operand."""
    return r.choose(_DATA_TYPES, B32)


def element_type(r: Reader) -> Type:
    """Of a reduction. `size` tells how many elements there are."""
    if vector := r.matching(_VECTOR.pattern):
        require(vector[1] in FLOATS)
        return FLOATS[vector[1]]
    whole = {"32": U32, "U32": U32, "S32": S32, "64": U64, "U64": U64, "S64": S64, "128": types.vector(4)}
    return r.choose(whole | FLOATS, U32)


def is_ordered(r: Reader) -> bool:
    """Takes the modifiers on caches and scopes, which change no value."""
    r.take(*_SCOPES, *_CACHING)
    return r.take(*ORDERING)


def place(r: Reader, at: int, space: Space, count: int) -> Place:
    """Without .E, an address has 32 bits."""
    wide = space in (Space.GLOBAL, Space.GENERIC) and (r.take("E") or r.form.has("E"))
    return Place(space, r.address(at, U64 if wide else U32), count, is_ordered(r))


def own_place(r: Reader) -> Place:
    """Of an instruction with one access, whose address is its first source."""
    entry = table_of(r.form.opcode)
    require(r.sources and entry.size, "this number of operands")
    return place(r, r.sources[0], entry.accesses[0].space, entry.bytes_for(r.form.modifiers))


def entry(opcode: str, summary: str, space: Space, action: Action, **more: object) -> Entry:
    """For an access of `size` bytes at one address."""
    usual = {
        "unit": _UNITS.get(space, "global"),
        "layout": layout,
        "category": _CATEGORIES.get(space, Category.GLOBAL),
        "depends": Depends.MEMORY,
        "accesses": (Access(space, action),),
        "size": size,
        "before_volta": True,
    }
    return Entry(opcode, summary, **usual | more)  # type: ignore[arg-type]


def _only_hints(r: Reader) -> bool:
    """Before sm_70, the predicate of a generic access only says whether its address may be in a window."""
    return r.sm < FIRST_WIDE_SM


@entry(
    "LD",
    "Loads through a generic address, which may point to global, shared or local memory.",
    Space.GENERIC,
    Action.LOAD,
)
@entry("LDG", "Loads from global memory.", Space.GLOBAL, Action.LOAD)
@entry("LDS", "Loads from shared memory.", Space.SHARED, Action.LOAD)
@entry(
    "LDL",
    "Loads from local memory: a spilled register, a local array or a call's frame.",
    Space.LOCAL,
    Action.LOAD,
)
def _load(r: Reader) -> list[Effect]:
    kind, source, when = data_type(r), own_place(r), r.test(0, build.TRUE)
    when = build.TRUE if _only_hints(r) else when
    require(not r.flag() and len(r.results) == max(1, source.size // 16))
    held = kind if kind.bits >= 32 else B32
    # Of two results, the second takes the lower words.
    targets = tuple(r.target(held, number) for number in reversed(range(len(r.results))))
    return [Load(targets, source, kind, None if when == build.TRUE else when)]


@entry(
    "ST",
    "Stores through a generic address, which may point to global, shared or local memory.",
    Space.GENERIC,
    Action.STORE,
)
@entry("STG", "Stores to global memory.", Space.GLOBAL, Action.STORE)
@entry("STS", "Stores to shared memory.", Space.SHARED, Action.STORE)
@entry(
    "STL",
    "Stores to local memory: a spilled register, a local array or a call's frame.",
    Space.LOCAL,
    Action.STORE,
)
def _store(r: Reader) -> list[Effect]:
    kind, target = data_type(r), own_place(r)
    require(r.test(0, build.TRUE) == build.TRUE or _only_hints(r))
    return [Store(target, tuple(r.value(at, kind) for at in r.positions(1 + max(1, target.size // 16))[1:]))]


@entry(
    "LDGMC",
    "Loads the copies that several GPUs hold of one address, and reduces them to one value.",
    Space.GLOBAL,
    Action.LOAD,
)
def _load_and_reduce(r: Reader) -> list[Effect]:
    name = r.named("ADD", "MIN", "MAX", "AND", "OR", "XOR", "F32ADD", "HPADD")
    reduction, source = Reduction(name, element_type(r)), own_place(r)
    r.take("RN")
    kind = types.untyped(8 * source.size)
    return [Load((r.target(kind),), source, kind, reduction=reduction)]


def _matrices(modifiers: Modifiers) -> int:
    return next((int(name) for name in modifiers if name in ("2", "4")), 1)


def _matrix_size(modifiers: Modifiers) -> int:
    return _matrices(modifiers) * (8 if "MT1616" in modifiers else 4)


def _matrix_layout(form: Form) -> None:
    layout(form)
    form.widen_registers(_matrix_size(form.modifiers) // 4)


def _rows(r: Reader) -> tuple[Place, Matrices, Type]:
    """Each of the first lanes gives the address of a row."""
    count, packed = r.choose({"2": 2, "4": 4}, 1), r.choose({"U4x16P64TO8": 4, "U6x16P32TO8": 6}, 0)
    shapes = {(16, "M88"): 8, (16, "MT88"): 8, (8, "MT1616"): 16, (8, "MT168"): 8, (8, "M816"): 8}
    element = 8 if packed else r.choose({"8": 8, "16": 16})
    shape = r.named(*(name for bits, name in shapes if bits == element))
    rows = shapes[element, shape]
    where = place(r, r.sources[0], Space.SHARED, 16)._replace(lanes=rows * count)
    return where, Matrices(count, element, "T" in shape, rows, packed), types.untyped(4 * rows * count)


@entry(
    "LDSM",
    "Loads small matrices from shared memory, laid out for the tensor cores.",
    Space.SHARED,
    Action.LOAD,
    layout=_matrix_layout,
    size=_matrix_size,
)
def _load_matrices(r: Reader) -> list[Effect]:
    r.positions(1)
    source, matrices, kind = _rows(r)
    return [Load((r.target(kind),), source, kind, matrices=matrices)]


@entry(
    "STSM",
    "Stores small matrices from the tensor cores' layout to shared memory.",
    Space.SHARED,
    Action.STORE,
    layout=_matrix_layout,
    size=_matrix_size,
)
def _store_matrices(r: Reader) -> list[Effect]:
    _, value = r.positions(2)
    target, matrices, kind = _rows(r)
    return [Store(target, (r.value(value, kind),), matrices)]


@Entry("QSPC", "Tests which kind of memory a generic address points to.", None, layout)
def _query_space(r: Reader) -> list[Set]:
    require(r.take("E") and not r.target(B32))
    return r.set(None, Expr(Op.IN_SPACE, PRED, (r.address(r.positions(1)[0], U64),), r.choose(_WINDOWS)))


@Entry(
    "CCTL",
    "Prefetches, writes back or drops lines of a data cache.",
    "global",
    command_layout,
    depends=Depends.ANYTHING,
    before_volta=True,
    modifiers={
        "PML2": "prefetches into L2, to be evicted last",
        "DML2": "gives a line of L2 the normal priority again",
    },
)
@Entry(
    "CCTLL",
    "Prefetches, writes back or drops cache lines of local memory.",
    None,
    command_layout,
    depends=Depends.ANYTHING,
    before_volta=True,
)
@Entry(
    "CCTLT",
    "Drops lines of the texture cache.",
    None,
    command_layout,
    depends=Depends.ANYTHING,
    before_volta=True,
)
def _control_cache(r: Reader) -> list[Effect]:
    names = {"PF1": "prefetch_l1", "PF2": "prefetch_l2", "IV": "invalidate_line", "IVALL": "invalidate_cache"}
    names |= {"WB": "write_back", "RML2": "discard_l2", "PML2": "prefetch_l2_evict_last"}
    name, kind = r.choose(names | {"DML2": "evict_normal_l2"}), U64 if r.take("E") else U32
    r.take("C", "LDCU", "DEEP")
    return [Hint(name, tuple(r.address(at, kind) for at in r.sources))]
