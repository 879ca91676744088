"""Operand rules for loads, stores, atomics and copies."""

from collections.abc import Callable

from sassview.sass.form import Form

_BITS = {"64": 2, "S64": 2, "U64": 2, "F64": 2, "96": 3, "128": 4, "256": 4}
# Where sm_80 to sm_89 encode the descriptor that the text leaves out: a pair of uniform registers.
HIDDEN_DESCRIPTOR_BIT = {"LD": 32, "LDG": 32} | dict.fromkeys(
    ("ST", "STG", "RED", "ATOM", "ATOMG", "LDGSTS"), 64
)


def _data_width(form: Form) -> int:
    if vector := form.match(r"B?F(16|32)x(\d)"):
        return max(1, int(vector[1]) * int(vector[2]) // 32)
    return max((_BITS.get(modifier, 1) for modifier in form.modifiers), default=1)


def _addresses(form: Form) -> list[int]:
    return [at for at, operand in enumerate(form.operands) if operand.is_address]


def access(form: Form) -> None:
    """What stands before the address is written, and what stands after it is read."""
    addresses = _addresses(form)
    form.destinations = addresses[0] if addresses else 0
    form.widen_registers(_data_width(form))
    if form.has("E"):
        form.widths.update(dict.fromkeys(addresses, 2))


def atomic(form: Form) -> None:
    access(form)
    if form.has("CAST"):
        form.widths[next(iter(form.values), 0)] = 1  # the result only tells success


def async_copy(form: Form) -> None:
    form.destinations = 0
    form.widen(1, 2 if form.has("E") else 1)


def matrix(form: Form) -> None:
    access(form)
    form.widen_registers(4 if form.has("4") else 2 if form.has("2") else 1)


def tensor_copy(form: Form) -> None:
    form.destinations = 0
    dimensions = form.match(r"(\d)D")
    count = int(dimensions[1]) if dimensions else 0
    form.exact = dimensions is not None
    form.widen(count + (2 if form.opcode == "UTMALDG" else 1), 2)


def bulk_copy(form: Form) -> None:
    form.destinations = 0
    form.widths.update(dict.fromkeys(_addresses(form), 2))


def memory_barrier(form: Form) -> None:
    access(form)
    form.widen_registers(1)
    values = form.values
    if form.has("EXCH") and form.has("64"):
        form.widen_registers(2)
    elif form.has("ARRIVE") and form.has("TRANS64") and values:
        form.widths[values[0]] = 2


def remote_store(form: Form) -> None:
    access(form)
    form.widths.update(dict.fromkeys(_addresses(form), 2))


TABLE: dict[Callable[[Form], None], str] = {
    access: """
        LD LDG LDS LDL LDC ULDC LDCU LDGMC ST STG STS STL RED REDG QSPC CCTL CCTLL CCTLT
        LDGDEPBAR ARRIVES UTMACMDFLUSH UMEMSETS
    """,
    atomic: "ATOM ATOMG ATOMS",
    async_copy: "LDGSTS",
    matrix: "LDSM STSM",
    tensor_copy: "UTMALDG UTMASTG UTMAREDG UTMAPF",
    bulk_copy: "UBLKCP UBLKRED UBLKPF UTMACCTL UGETNEXTWORKID",
    memory_barrier: "SYNCS",
    remote_store: "STAS REDAS",
}
