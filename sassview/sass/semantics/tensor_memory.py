"""Blackwell's `tcgen05`: products in tensor memory. Their effects are modelled, but not their values."""

from sassview.sass.form import Form
from sassview.sass.operands import Memory
from sassview.sass.semantics import barriers, build, layouts, types
from sassview.sass.semantics.effects import Async, Barrier, Effect, Opaque, Place, Space, Sync, Work
from sassview.sass.semantics.entry import Category, Depends, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr
from sassview.sass.semantics.types import B64, U16, U32

_UNKNOWN = Opaque("the values in tensor memory", 0)
_KINDS = {"H": "f16_or_tf32", "I": "i8", "Q": "f8f6f4", "O": "f4"}


def _entry(opcode: str, summary: str, layout: object, category: Category = Category.TENSOR) -> Entry:
    return Entry(opcode, summary, None, layout, category, Depends.ANYTHING, hardware="tcgen05")  # type: ignore[arg-type]


def _options(r: Reader) -> tuple[str, ...]:
    """Shapes and modes are passed on by name, since no value is worked out from them."""
    found, r.left = tuple(each.lower() for each in r.left), []
    return found


def _column(r: Reader, at: int) -> Place:
    return Place(Space.TENSOR, r.address(at, U32, "tmem"), 0)


def _descriptor(r: Reader, at: int) -> Expr:
    r.suffixes(at)  # whether B stays in its buffer
    return build.join(*r.words(at, "gdesc"), kind=B64)


def _command_layout(form: Form) -> None:
    form.destinations = 0
    form.bracket_widths["gdesc"] = 2


def _product_layout(form: Form) -> None:
    """The operands are A, B, D, sparsity data, a descriptor, then maybe the scales' addresses or a mask."""
    _command_layout(form)
    form.exact &= len(form.values) >= 5
    for at in form.values[5:6]:
        form.widths[at] = 2 if at in form.addresses or form.has("WS") else 8 if form.has("2CTA") else 4


@_entry(
    "UTCHMMA",
    "Starts a product of 16-bit or TF32 matrices that accumulates in tensor memory.",
    _product_layout,
)
@_entry(
    "UTCIMMA",
    "Starts a product of 8-bit integer matrices that accumulates in tensor memory.",
    _product_layout,
)
@_entry(
    "UTCQMMA",
    "Starts a product of matrices of floats of up to 8 bits that accumulates in tensor memory.",
    _product_layout,
)
@_entry(
    "UTCOMMA", "Starts a product of 4-bit float matrices that accumulates in tensor memory.", _product_layout
)
def _product(r: Reader) -> list[Effect]:
    require(len(r.sources) >= 5, "this number of operands")
    a, b, d, sparsity, shape, *more = r.sources
    places, inputs = [_column(r, d)], {}
    if getattr(r.form.operands[a], "prefix", "") == "tmem":
        r.suffixes(a)
        places.append(_column(r, a))
    else:
        inputs["a_descriptor"] = _descriptor(r, a)
    inputs |= {"b_descriptor": _descriptor(r, b), "shape": r.words(shape, "idesc")[0], "adds": r.test()}
    inputs["sparsity"] = r.address(sparsity, U32, "tmem")
    for at in more:
        if isinstance(r.form.operands[at], Memory):
            inputs |= dict(zip(("a_scales", "b_scales"), r.words(at, "tmem"), strict=False))
        elif r.form.is_register(at):
            inputs["mask"] = r.value(at, types.untyped(32 * r.form.widths.get(at, 1)))
        else:
            inputs["accumulator_shift"] = r.value(at, U32)
    options = (_KINDS[r.form.opcode[3]], *_options(r))
    return [Async(Work.TENSOR_PRODUCT, inputs, tuple(places), options=options), _UNKNOWN]


@_entry("UTCCP", "Starts copying from shared memory to tensor memory.", _command_layout)
def _copy(r: Reader) -> list[Effect]:
    target, source = r.positions(2)
    require(r.take("T") and r.take("S"))
    inputs = {"descriptor": _descriptor(r, source)}
    return [Async(Work.TENSOR_COPY, inputs, (_column(r, target),), options=_options(r)), _UNKNOWN]


@_entry("UTCSHIFT", "Starts shifting the rows of a matrix in tensor memory.", _command_layout, Category.OTHER)
def _shift(r: Reader) -> list[Effect]:
    return [Async(Work.TENSOR_SHIFT, {}, (_column(r, r.positions(1)[0]),), options=_options(r)), _UNKNOWN]


@_entry(
    "UTCBAR",
    "Arrives at a barrier once the earlier tensor-memory operations finish.",
    _command_layout,
    Category.BARRIER,
)
def _arrive_after_products(r: Reader) -> list[Effect]:
    barrier, unused, *blocks = r.positions(2 + r.take("MULTICAST"))
    require(r.value(unused, U32).number == 0)
    inputs = {"blocks": build.part(r.value(blocks[0], U32), 0, U16)} if blocks else {}
    places = (barriers.mbarrier(r.address(barrier)),)
    return [Barrier(Sync.MBARRIER_AFTER_PRODUCTS, inputs, places, options=_options(r))]


def _access_layout(form: Form) -> None:
    repeat = form.match(r"x(\d{1,3})")
    per_repeat = 4 if form.has("16dp256bit") else 2 if form.has("16dp128bit") else 1
    form.widen_registers((int(repeat[1]) if repeat else 1) * per_repeat)


@_entry("LDTM", "Loads from tensor memory into registers.", _access_layout)
def _load(r: Reader) -> list[Effect]:
    target, places = r.target(types.untyped(32 * r.form.widths.get(0, 1))), (_column(r, r.positions(1)[0]),)
    return [Async(Work.TENSOR_READ, {}, places, (target,), _options(r)), _UNKNOWN]


@_entry("STTM", "Stores registers to tensor memory.", _access_layout)
def _store(r: Reader) -> list[Effect]:
    [at] = r.positions(1)
    inputs = {"value": r.value(at, types.untyped(32 * r.form.widths.get(at, 1)))}
    return [Async(Work.TENSOR_WRITE, inputs, (_column(r, 0),), options=_options(r)), _UNKNOWN]


@_entry(
    "UTCATOMSWS",
    "Atomically updates the record of which columns of tensor memory are taken.",
    layouts.predicates_before_result,
    Category.OTHER,
)
@_entry(
    "UVIRTCOUNT",
    "Updates the count of a resource that the blocks on an SM share, such as tensor memory.",
    _command_layout,
    Category.OTHER,
)
def _allocate(r: Reader) -> list[Effect]:
    targets = (r.target(U32), r.flag()) if r.results else ()
    return [Barrier(Sync.TENSOR_COLUMNS, {"columns": r.values(U32)[0]}, (), targets, _options(r)), _UNKNOWN]


_entry("LDT", "Loads from tensor memory into registers.", None).add()
_entry("STT", "Stores registers to tensor memory.", None).add()
