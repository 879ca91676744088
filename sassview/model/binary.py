"""An open file."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.binary.entry import Kind, Problem
from sassview.binary.triple import Triple
from sassview.errors import InputError, SassviewError, SelectionError
from sassview.model import indexing, selection
from sassview.model.function import Function
from sassview.model.recent import RecentAnalyses
from sassview.model.units import compiled, function_tables
from sassview.model.units.code_unit import CodeUnit
from sassview.model.units.workspace import Workspace
from sassview.toolchain import cancel

if TYPE_CHECKING:
    from sassview.binary.recordings.report_file import ProfiledLaunch
    from sassview.model.recordings.crash import Crash, Fault, Site, Waiting
    from sassview.model.recordings.launches import ProfiledFile, ProfiledFunction
    from sassview.model.units.function_columns import Columns

_SLIVER = 20  # an architecture with less than 1/20 of the largest one's code is not opened first


def _parsed(arch: str | Architecture | None) -> Architecture | None:
    """Scripts name an architecture by its text."""
    return Architecture.parse(arch) if arch and isinstance(arch, str) else arch or None


class Binary:
    """A file with device code. Its cubins are read an architecture at a time, as they are needed."""

    def __init__(
        self,
        path: Path,
        raw: str | None = None,
        base: int = 0,
        arch: str | Architecture | None = None,
        flags: str = "",
    ) -> None:
        self.path = path
        self.workspace = Workspace()
        self._recent = RecentAnalyses()
        index = self._index(_parsed(raw), base, arch, flags)
        self.build, self.profiled, self.crash, self.log = index.build, index.profile, index.crash, index.log
        self._problems = dict.fromkeys(index.problems)
        self._disassemblers = {each.unit: each for each in index.disassemblers}
        self.units = list(self._disassemblers)  # PTX and compiler IR too
        self._cubins = [unit for unit in self.units if unit.entry.kind.is_machine_code]
        self._functions = {unit: self._handles(unit) for unit in self._cubins if unit.sections}
        self._lock = threading.Lock()

    def _index(
        self, raw: Architecture | None, base: int, arch: str | Architecture | None, flags: str
    ) -> indexing.Index:
        self.workspace.inputs = (self.path,)
        if raw:
            return indexing.of_raw_code(self.path, self.workspace, raw, base)
        if base:
            raise SelectionError("A base address is only for raw instructions. Add --binary SM.")
        if compiled.is_source(self.path):
            return indexing.of_source(self.path, self.workspace, _parsed(arch), flags)
        return indexing.of_file(self.path, self.workspace, self.functions)

    @cached_property
    def _profiled_file(self) -> "ProfiledFile | None":
        if self.profiled is None:
            return None
        from sassview.model.recordings.launches import ProfiledFile

        return ProfiledFile(self.profiled, self.functions)

    def _handles(self, unit: CodeUnit) -> list[Function]:
        disassembler, recorder = self._disassemblers[unit], self.crash or self._profiled_file
        return [Function(section, disassembler, self._recent, recorder) for section in unit.sections]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Deletes the temporary files. That also happens when the program ends."""
        self._recent.clear()
        self.workspace.close()

    @property
    def architectures(self) -> list[str]:
        """Those that have machine code, oldest first and without suffixes."""
        return list(map(str, self.built_for))

    @property
    def built_for(self) -> list[Architecture]:
        """`architectures`, which gives text to scripts, as types."""
        return sorted({unit.entry.arch.plain for unit in self._cubins})

    @property
    def first_architecture(self) -> Architecture | None:
        """The one to show first: the newest that has more than a sliver of the file's code."""
        sizes = Counter[int]()
        for unit in self._cubins:
            sizes[unit.entry.arch.sm] += unit.entry.size
        large = [sm for sm, size in sizes.items() if _SLIVER * size >= max(sizes.values())]
        return Architecture(max(large)) if large else None

    @property
    def problems(self) -> list[Problem]:
        """The parts that could not be read, among those that were needed so far."""
        return list(self._problems)

    def functions(
        self,
        name: str | None = None,
        *,
        arch: str | Architecture | None = None,
        cubin: str | None = None,
        index: int | None = None,
    ) -> list[Function]:
        """Every function that matches, in the order of the file."""
        wanted = _parsed(arch)
        units = self._narrowed(wanted, cubin)
        for _ in self._read(units):
            pass
        found = [
            function
            for unit in units
            for function in self.functions_in(unit)
            if (index is None or index == function.index)
            and not (wanted and wanted.suffix and function.section.arch != wanted)
        ]
        return found if name is None else selection.by_name(found, name)

    def function(
        self,
        name: str | None = None,
        *,
        arch: str | Architecture | None = None,
        cubin: str | None = None,
        index: int | None = None,
    ) -> Function:
        """The one function that matches, for the newest architecture that has it."""
        found = self.functions(name, arch=arch, cubin=cubin, index=index)
        if not found:
            raise self.nothing_found(name, arch or cubin, index)
        return selection.only(found, named=name is not None or index is not None)

    @property
    def launches(self) -> "Sequence[ProfiledLaunch]":
        """Those of a profile. Any other file has none."""
        return self.profiled.launches if self.profiled else ()

    def profile(
        self, launch: "int | ProfiledLaunch" = 0, function: Function | None = None
    ) -> "ProfiledFunction":
        """A launch's counts for its kernel, for a callee, or for the same code in another file."""
        if self._profiled_file is None:
            raise InputError(
                f"{self.path.name} has no counts of a profile. Give a .ncu-rep file or its source page "
                "as CSV, recorded with `ncu --section SourceCounters`."
            )
        return self._profiled_file.profiled(launch if isinstance(launch, int) else launch.id, function)

    def launch_for(self, function: Function) -> "ProfiledLaunch | None":
        """The first launch of a kernel, or the first whose code holds a device function."""
        return self._profiled_file.first_launch(function) if self._profiled_file else None

    def crash_in(self, code: "Binary | None" = None, arch: Architecture | None = None) -> "Crash":
        """`code` is the binary that a log is about."""
        from sassview.model.recordings.sanitized import Sanitized

        if self.crash is None:
            raise InputError(
                f"{self.path.name} is no core dump, and no log of compute-sanitizer or cuda-gdb. "
                "Record a dump with CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1."
            )
        if code and self.log is None:
            raise SelectionError("A core dump holds its own code. Leave out the other file.")
        binary = code or self
        return (
            Sanitized(self.log, lambda: binary.functions(arch=arch))
            if self.log and (code or (arch and self._cubins))
            else self.crash
        )

    def faults(self, code: "Binary | None" = None) -> "list[Fault]":
        """Those of a core dump, or of a sanitizer's log about the binary `code`."""
        return self.crash_in(code).faults

    def waiting(self, code: "Binary | None" = None) -> "list[Waiting]":
        """Where the threads stand in the dump of a hang, the most first."""
        return self.crash_in(code).waiting

    def registers(
        self, fault: "Site", *, block: Triple | None = None, thread: Triple | None = None
    ) -> dict[str, int]:
        """A dump's values for one thread, by default the one at fault.

        Those that may have changed since are left out.
        """
        return self.crash_in().register_values(fault, block, thread)

    def functions_in(self, unit: CodeUnit) -> list[Function]:
        """Empty until the unit's table has been read."""
        return self._functions.get(unit, [])

    def stream(self, arch: str | Architecture | None) -> Iterator[tuple[list[Function], float]]:
        """The functions of each cubin as it is read, with the share of the work that is done."""
        units = self._narrowed(_parsed(arch), None)
        total, done = sum(unit.entry.size for unit in units) or 1, 0
        for unit in self._read(units):
            done += unit.entry.size
            yield self._functions[unit], done / total

    def columns(self, arch: Architecture | None, progress: Callable[[float], object]) -> "Columns":
        """Those of `sassview list`, which is quicker than `functions`. Empty where only that will do."""
        from sassview.model.units import function_columns

        units = self._narrowed(arch, None)
        if self._functions or (arch and arch.suffix) or any(unit.entry.triton for unit in units):
            return {}
        columns, problems = function_columns.of_cubins(units, progress)
        self._problems |= dict.fromkeys(problems)
        return columns

    def nothing_found(
        self, name: str | None, within: str | Architecture | None, index: int | None
    ) -> SassviewError:
        """The error that says why no function answers a request."""
        place = names.printable(self.path.name) + (f" ({within})" if within else "")
        if self.problems and not any(self._functions.values()):
            return InputError(f"{self.problems[0].cubin}: {self.problems[0].message}")
        if name is None and index is None:
            return InputError(
                f"{place} has no device functions: its cubins are empty. "
                "If it uses CUDA, open the library that holds its kernels."
            )
        wanted = " and ".join(
            filter(None, [name and f"the name {name!r}", None if index is None else f"index {index}"])
        )
        return SelectionError(f"No function in {place} has {wanted}. `sassview list` shows what there is.")

    def _narrowed(self, arch: Architecture | None, cubin: str | None) -> list[CodeUnit]:
        if self.build and self.build.error:
            raise self.build.error
        if not self._cubins:
            raise InputError(self._without_machine_code())
        units = self._cubins
        if arch:
            units = [unit for unit in units if unit.entry.arch.sm == arch.sm]
            if not units:
                raise SelectionError(
                    f"{self.path.name} has no sm_{arch.sm} code. "
                    f"Choose one of {', '.join(self.architectures)}."
                )
        if cubin:
            named = [unit for unit in units if cubin in unit.entry.name]
            units = [unit for unit in named if unit.entry.name == cubin] or named
            if not units:
                raise SelectionError(f"No cubin is called {cubin!r}. `sassview list` shows their names.")
        return units

    def _read(self, units: list[CodeUnit]) -> Iterator[CodeUnit]:
        """Those that were read before come first, and wait for no other thread."""
        unread = [unit for unit in units if unit not in self._functions]
        lacking = set(unread)
        yield from sorted(
            (unit for unit in units if unit not in lacking), key=lambda unit: -unit.entry.arch.sm
        )
        if not unread:
            return
        with cancel.holding(self._lock):
            yield from (unit for unit in unread if unit in self._functions)
            for result in function_tables.read([unit for unit in unread if unit not in self._functions]):
                if isinstance(result, Problem):
                    self._problems[result] = None
                else:
                    self._functions[result] = self._handles(result)
                    yield result

    def _without_machine_code(self) -> str:
        if self.log:
            return (
                f"{self.path.name} is a log, and its program is not beside it. "
                "Open the program, and then this log."
            )
        entries = [unit.entry for unit in self.units]
        kinds = Counter(entry.kind for entry in entries)
        held = " and ".join(
            f"{kind} for {', '.join(map(str, sorted({e.arch for e in entries if e.kind is kind})))}"
            for kind in kinds
        )
        remedy = (
            "Link it with `nvcc -dlink -dlto`, and open the result."
            if Kind.LTO_IR in kinds
            else "The driver compiles that at run time. Build with `-arch=sm_XX` to get SASS"
            + (", or save the PTX with `sassview extract --ptx`." if Kind.PTX in kinds else ".")
        )
        return f"{self.path.name} holds only {held}, and no machine code. {remedy}"
