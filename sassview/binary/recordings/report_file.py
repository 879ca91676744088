"""The framing of a .ncu-rep file: where its modules and launches lie.

NVIDIA's reader takes 8 ms and 2 MB for each launch that it touches. So launches are listed from here, and it
is given a report with only the one in sight. The file is a row of protobuf messages, each after its length.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sassview.binary import limits, names, products
from sassview.binary.architecture import Architecture
from sassview.binary.span import Span
from sassview.binary.triple import Triple
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

SIGNATURE = b"NVR\0"
_NEWEST_VERSION, _MOST_COPIES = 8, 16
_LENGTH, _HEAD = struct.Struct("<I"), 1 << 16
_UNITS = {"dram": ("gpu__dram_", "dram__"), "l2": ("lts__",), "l1": ("l1tex__",), "compute": ("sm__",)}
# By our name: the metrics that give it, the best first.
_METRICS = {
    "nanoseconds": ("gpu__time_duration.sum", "gpu__time_duration.avg"),
    "samples": ("smsp__pcsamp_sample_count",),
    "gpu": ("device__attribute_display_name",),
    "major": ("device__attribute_compute_capability_major",),
    "minor": ("device__attribute_compute_capability_minor",),
    "multiprocessors": ("launch__sm_count", "device__attribute_multiprocessor_count"),
    "dynamic_shared": ("launch__shared_mem_per_block_dynamic",),
    "functions": ("launch__function_pcs",),
    **{axis: (f"launch__cluster_dim_{axis}",) for axis in "xyz"},
    "hertz": ("gpc__cycles_elapsed.avg.per_second", "sm__cycles_elapsed.avg.per_second"),
    "l1_while_active": ("l1tex__throughput.avg.pct_of_peak_sustained_active",),
    "active_cycles": ("l1tex__cycles_active.avg", "sm__cycles_active.avg"),
    "cycles": ("l1tex__cycles_elapsed.avg", "gpc__cycles_elapsed.max"),
    "dram_read": ("dram__bytes_read.sum",),
    "dram_written": ("dram__bytes_write.sum",),
    **{
        ours: tuple(f"{unit}throughput.avg.pct_of_peak_sustained_elapsed" for unit in units)
        for ours, units in _UNITS.items()
    },
}
_WANTED = {name.encode() for metrics in _METRICS.values() for name in metrics}
# The numbers of fields: in a block's header, in a module, and in a launch.
_MODULES, _LAUNCHES, _STRINGS, _PAYLOAD, _PROCESS = 1, 2, 4, 5, 6
_ID, _FUNCTIONS = 1, 9
_MANGLED, _DEMANGLED, _GRID, _BLOCK, _METRIC, _MODULE = 5, 7, 10, 11, 13, 15


class _Group(NamedTuple):
    """A kind of result that covers several launches, with the numbers of its fields."""

    title: str
    modules: int


_GROUPS = {7: _Group("range", 15), 8: _Group("command list", 17), 9: _Group("graph", 17)}  # by header's field
_GROUP_METRIC, _INSTANCE = 4, 3


class _Place(NamedTuple):
    span: Span
    process: bytes
    kind: int  # the field of the header that counts it


class Module(NamedTuple):
    """A cubin with its sources, or the addresses at which its functions were loaded."""

    key: tuple[bytes, int]  # the process, and the module's id
    span: Span


@dataclass(frozen=True, eq=False)
class ProfiledLaunch:
    """One profiled launch of a kernel. Its id counts from 0, in the report's order.

    A range or a graph that was profiled as a whole counts as one launch of its first kernel.
    None stands for what the file does not record.
    """

    id: int
    name: str
    demangled: str
    grid: Triple | None
    block: Triple | None
    nanoseconds: float | None
    samples: int | None
    dynamic_shared: int | None = None  # in bytes
    cluster: Triple | None = None  # in blocks
    gpu: str | None = None  # as the driver names it
    compute_capability: tuple[int, int] | None = None  # the GPU's, which may be newer than its code's
    multiprocessors: int | None = None  # that the launch could use
    kernels: tuple[str, ...] = ()  # of a range or a graph
    hertz: int | None = None
    busy: dict[str, float] = field(default_factory=dict)  # shares of the peak, where recorded
    dram_bytes: int | None = None

    @property
    def architecture(self) -> Architecture | None:
        if not self.compute_capability:
            return None
        major, minor = self.compute_capability
        return Architecture(10 * major + minor)

    @property
    def product(self) -> products.Product | None:
        return products.of_device(self.gpu or "", self.architecture)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for shift in range(0, 70, 7):
        number, at = number | (data[at] & 127) << shift, at + 1
        if data[at - 1] < 128:
            break
    return number, at


def _encoded(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _encoded(number >> 7)


def _fields(data: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, with its integer or its bytes."""
    at = 0
    while at < len(data):
        key, at = _varint(data, at)
        size, at = _varint(data, at) if key & 7 in (0, 2) else (8 if key & 7 == 1 else 4, at)
        yield key >> 3, data[at : at + size] if key & 7 else size
        at += size if key & 7 else 0


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _encoded(number << 3) + _encoded(value)
    return _encoded(number << 3 | 2) + _encoded(len(value)) + value


def _framed(message: bytes) -> bytes:
    return _LENGTH.pack(len(message)) + message


def _values(result: bytes, starts: list[bytes], field: int) -> Iterator[float | str]:
    """Searches for a metric, since walking thousands of others would take as long as NVIDIA's reader."""
    for start in starts:
        at = -1
        while (at := result.find(start, at + 1)) >= 0:
            size_bytes = next((n for n in (1, 2, 3, 4) if result[at - n - 1] == field << 3 | 2), 0)
            if size_bytes and _varint(result, at - size_bytes)[1] == at:
                size, after = _varint(result, at + len(start))
                kind, value = next(_fields(result[after : after + size]), (0, b""))
                if kind in (2, 3):
                    yield float(struct.unpack("<f" if kind == 2 else "<d", value)[0])
                elif kind:
                    yield value.decode(errors="replace") if kind == 1 else int(value)


def _whole(value: float | str | None) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1 << 63 else None


class _Names:
    """The table of metrics' names. Any block may add to it."""

    def __init__(self) -> None:
        self.table, self._count, self._ids = bytearray(), 0, defaultdict[bytes, list[int]](list)
        self.starts: dict[str, list[bytes]] = {}  # by our name, the bytes that its metrics start with

    def add(self, strings: bytes) -> None:
        self.table += strings
        limits.enforce(len(self.table), limits.TABLE_BYTES, "The size of the metrics' names in bytes")
        for _, name in _fields(strings):
            if name in _WANTED and len(self._ids[name]) < _MOST_COPIES:
                self._ids[name].append(self._count)
            self._count += 1
        self.starts = {
            ours: [_field(1, each) + b"\x12" for name in metrics for each in self._ids[name.encode()]]
            for ours, metrics in _METRICS.items()
        }


def _sides(message: bytes | None) -> Triple | None:
    sides = dict(_fields(message or b""))
    return (
        (sides[1], sides[2], sides[3])
        if all(type(sides.get(axis)) is int and sides[axis] for axis in (1, 2, 3))
        else None
    )


class ReportFile:
    """Reads the whole file once, and keeps only what a list of launches needs."""

    def __init__(self, span: Span) -> None:
        self.span, self.modules, self.launches = span, list[Module](), list[ProfiledLaunch]()
        self.places, self._names = list[_Place](), _Names()
        self._session, self._modules_of = b"", dict[int, list[Module]]()
        try:
            self._read()
        except (IndexError, KeyError, TypeError, AttributeError, ValueError, struct.error) as error:
            raise InputError("The report is damaged. Copy it again, or record it anew.") from error
        if not self.launches:
            raise InputError(
                "The report has no launch of a kernel. It is cut short, or ncu's filters left all out. "
                "Record it again."
            )

    def _message(self, at: int) -> Span:
        head = self.span.read(at, _LENGTH.size)
        if len(head) < _LENGTH.size or at + _LENGTH.size + _LENGTH.unpack(head)[0] > self.span.size:
            raise InputError(
                "The report is cut short. Copy it again, or wait until ncu has finished writing it."
            )
        limits.enforce(
            _LENGTH.unpack(head)[0], limits.ENTRY_BYTES, "The size of a part of the report in bytes"
        )
        return self.span.part(at + _LENGTH.size, _LENGTH.unpack(head)[0])

    def _after(self, message: Span) -> int:
        return message.offset - self.span.offset + message.size

    def _read(self) -> None:
        first = self._message(len(SIGNATURE))
        if (version := dict(_fields(first.read())).get(1, 0)) > _NEWEST_VERSION:
            raise InputError(
                f"The report has version {version}, from a newer Nsight Compute than sassview knows. "
                "Update sassview, or save the source page as CSV and open that."
            )
        at = self._after(first)
        self._session = self.span.read(0, at)
        while at < self.span.size:
            checkpoint()
            message = self._message(at)
            header = dict(_fields(message.read()))
            if header.get(_STRINGS):
                self._names.add(header[_STRINGS])
            at, size, process = self._after(message), header.get(_PAYLOAD, 0), header.get(_PROCESS, b"")
            if not size and not header.get(_STRINGS) and len(self._session) < limits.TABLE_BYTES:
                self._session += _framed(message.read())
            end = at + size
            for _ in range(header.get(_MODULES, 0)):
                message = self._message(at)
                _, module_id = next(_fields(message.read(0, 16)), (0, None))
                if module_id is None:
                    raise ValueError("a module is empty")
                self.modules.append(Module((process, module_id), message))
                at = self._after(message)
            for kind in (_LAUNCHES, *_GROUPS):
                for _ in range(header.get(kind, 0)):
                    message = self._message(at)
                    self.places.append(_Place(message, process, kind))
                    data = message.read()
                    if launch := self._group(data, _GROUPS[kind]) if kind in _GROUPS else self._launch(data):
                        self.launches.append(launch)
                    else:
                        self.places.pop()
                        self._modules_of.pop(len(self.launches), None)
                    at = self._after(message)
            if (at := end) > self.span.size:
                self._message(at)

    def _measured(self, data: bytes, field: int) -> ProfiledLaunch:
        """What a result's metrics tell."""
        starts = self._names.starts
        found = {
            ours: next(_values(data, starts[ours], field), None) for ours in starts if ours != "functions"
        }
        if found.get("samples") == 0:  # each run of the program has a count, and only one run is sampled
            found["samples"] = next(filter(None, _values(data, starts["samples"], field)), 0)
        parts = [found.get(each) for each in ("l1_while_active", "active_cycles", "cycles")]
        known = [each for each in parts if isinstance(each, int | float)]
        if found.get("l1") is None and len(known) == len(parts) and known[2] > 0:
            found["l1"] = (
                known[0] * known[1] / known[2]
            )  # SpeedOfLight has L1's share only while it is active
        time, gpu = found.get("nanoseconds"), found.get("gpu")
        major, minor, x, y, z = (_whole(found.get(each)) for each in ("major", "minor", *"xyz"))
        read, written = (_whole(found.get(each)) for each in ("dram_read", "dram_written"))
        return ProfiledLaunch(
            len(self.launches),
            "",
            "",
            None,
            None,
            None if isinstance(time, str) or _whole(time) is None else time,
            _whole(found.get("samples")),
            _whole(found.get("dynamic_shared")),
            (x, y, z) if x and y and z else None,
            gpu if gpu and isinstance(gpu, str) else None,
            (major, minor) if major and minor is not None and max(major, minor) < 100 else None,
            _whole(found.get("multiprocessors")) or None,
            hertz=_whole(found.get("hertz")) or None,
            busy={
                unit: round(min(1, each / 100), 4)
                for unit in _UNITS
                if isinstance(each := found.get(unit), float) and each >= 0
            },
            dram_bytes=None if read is None or written is None else read + written,
        )

    def _launch(self, data: bytes) -> ProfiledLaunch:
        head = {}
        for number, value in _fields(data[:_HEAD]):
            if number > _BLOCK:
                break
            head[number] = value
        name, demangled = (head.get(each, b"").decode(errors="replace") for each in (_MANGLED, _DEMANGLED))
        grid, block = _sides(head.get(_GRID)), _sides(head.get(_BLOCK))
        return replace(
            self._measured(data, _METRIC), name=name, demangled=demangled or name, grid=grid, block=block
        )

    def _group(self, data: bytes, group: _Group) -> ProfiledLaunch | None:
        """None if it ran no kernel whose code the report holds."""
        launch, starts = self._measured(data, _GROUP_METRIC), tuple(self._names.starts.get("functions", ()))
        metrics = (value for number, value in _fields(data) if number == _GROUP_METRIC)
        instances = _fields(next((each for each in metrics if each.startswith(starts)), b""))
        values = (dict(_fields(each))[2] for number, each in instances if number == _INSTANCE)
        loaded = self.functions_of(launch)
        ran = tuple({loaded[at]: None for value in values for _, at in _fields(value) if at in loaded})
        if not ran:
            return None
        short = ", ".join(names.without_signature(names.demangle(each)).partition("<")[0] for each in ran[:3])
        title = f"{group.title}: {short}" + (f" and {len(ran) - 3:,} more" if ran[3:] else "")
        return replace(launch, name=ran[0], demangled=title, dynamic_shared=None, cluster=None, kernels=ran)

    def modules_of(self, launch: ProfiledLaunch) -> list[Module]:
        if launch.id not in self._modules_of:
            self._modules_of[launch.id] = self._find_modules(launch)
        return self._modules_of[launch.id]

    def _find_modules(self, launch: ProfiledLaunch) -> list[Module]:
        span, process, kind = self.places[launch.id]
        try:
            fields = _fields(span.read())
            if kind in _GROUPS:
                wanted = {value for number, value in fields if number == _GROUPS[kind].modules}
            else:
                wanted = {dict(_fields(value)).get(_ID) for number, value in fields if number == _MODULE}
        except (IndexError, TypeError) as error:
            raise InputError(f"Launch {launch.id} of the report is damaged. Copy it again.") from error
        return [each for each in self.modules if each.key[0] == process and each.key[1] in wanted]

    def functions_of(self, launch: ProfiledLaunch) -> dict[int, str]:
        """The functions of the launch's modules, by the address at which each was loaded."""
        try:
            tables = (
                value
                for each in self.modules_of(launch)
                for number, value in _fields(each.span.read())
                if number == _FUNCTIONS
            )
            rows = [dict(_fields(row)) for table in tables for _, row in _fields(table)]
            return {row[2]: row[1].decode(errors="replace") for row in rows if 1 in row and 2 in row}
        except (IndexError, TypeError, AttributeError) as error:
            raise InputError("A module of the report is damaged. Copy it again.") from error

    def with_only(self, launch: ProfiledLaunch) -> bytes:
        """A report with that launch, and the modules that it ran."""
        span, process, result = self.places[launch.id]

        def block(message: Span, kind: int, strings: bytes = b"") -> bytes:
            counts = _field(_MODULES, int(kind == _MODULES)) + _field(result, int(kind == result))
            rest = _field(_STRINGS, strings) + _field(_PAYLOAD, _LENGTH.size + message.size)
            return _framed(counts + rest + (_field(_PROCESS, process) if process else b"")) + _framed(
                message.read()
            )

        modules = b"".join(block(each.span, _MODULES) for each in self.modules_of(launch))
        return self._session + modules + block(span, result, bytes(self._names.table))
