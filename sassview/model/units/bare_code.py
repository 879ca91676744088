"""Code that comes without its cubin: saved text, and raw instructions."""

from dataclasses import replace

from sassview.analysis.flow import control_flow, reconvergence, subroutines
from sassview.binary import limits, names
from sassview.binary.architecture import Architecture
from sassview.binary.cubin.cubin import Code
from sassview.binary.entry import Entry, Kind
from sassview.binary.span import Span
from sassview.errors import InputError, SelectionError
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.disassembler import Disassembler
from sassview.model.units.workspace import Workspace
from sassview.sass import control
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing
from sassview.sass.registers import STACK_POINTER
from sassview.sass.text import parser
from sassview.sass.text.saved import Part, split
from sassview.toolchain import locate, nvdisasm


def _section(unit: CodeUnit, name: str, kernel: bool, size: int, registers: int | None) -> CodeSection:
    section = CodeSection(
        unit, Code(name, 0, kernel, 0, 0, None, 0, size), unit.entry.arch, names.demangle(name)
    )
    section.index, section.registers, section.shared = None, registers, None
    return section


def _with_flow(listing: Listing) -> Listing:
    """With the targets that follow from the code alone, and a warning of those that do not."""
    listing = reconvergence.with_targets(listing)
    lost = [
        row
        for row, each in enumerate(listing.instructions)
        if each.flow is Flow.JUMP and not control_flow.target_rows(listing, each)
    ]
    if not lost:
        return listing
    first = f"{listing.instructions[lost[0]].opcode} at 0x{listing.address_text(lost[0])}"
    jumps = f"{len(lost):,} jumps go, from {first} on" if lost[1:] else f"{first} goes"
    warning = (
        f"These instructions do not tell where {jumps}. So loops may be missing or too small, and life "
        "ranges too long. Open the binary, or nvdisasm's text of the whole function."
    )
    return replace(listing, warnings=(*listing.warnings, warning))


class SavedText(Disassembler):
    """Parses the functions of one cubin out of a saved listing."""

    def __init__(self, unit: CodeUnit, part: Part) -> None:
        super().__init__(unit)
        self._saved = {_section(unit, f.name, f.kernel, f.size, f.registers): f for f in part.functions}
        unit.sections = list(self._saved)
        for section, function in self._saved.items():
            section.instructions, section.spills = len(function.addresses), function.spills

    def listing(self, section: CodeSection) -> Listing:
        saved = self._saved[section]
        return subroutines.recovered(_with_flow(saved.listing()) if saved.placed else saved.listing())


class RawDisassembler(Disassembler):
    """Runs nvdisasm on a file of bare instructions, which count as one function."""

    def __init__(self, span: Span, workspace: Workspace, arch: Architecture, base: int) -> None:
        limits.enforce(span.size, limits.TEXT_BYTES // 8, "The size of the raw code in bytes")
        step = 16 if arch.sm >= control.FIRST_WIDE_SM else 32
        if not span.size or span.size % step:
            raise InputError(
                f"{span.path.name} has {span.size:,} bytes, and raw {arch} code comes in units of {step}. "
                "Cut it at an instruction."
            )
        if base % step or not 0 <= base < 1 << 60:
            raise SelectionError(f"The base must be an address that is a multiple of {step}.")
        super().__init__(CodeUnit(Entry(Kind.RAW, arch, span, span.size, name=span.path.name), workspace))
        self._base = base
        self.unit.sections = [_section(self.unit, span.path.name, False, span.size, None)]

    def listing(self, section: CodeSection) -> Listing:
        arch = self.unit.entry.arch
        flags = ["-b", f"SM{arch.sm}{arch.suffix}", "-base", hex(self._base)]
        try:
            text, warnings = nvdisasm.listing(
                next(locate.disassemblers(arch.sm, False)), self.unit.file(), flags
            )
        except nvdisasm.RefusedError as error:
            raise InputError(
                f"{error.reason}. Check that the file holds only raw {arch} instructions."
            ) from error
        code = self.unit.file().read_bytes()
        listing = parser.parse(
            text.decode(errors="replace"), arch.sm, kernel=False, code=code, base=self._base
        )
        first = listing.instructions[0]  # only a kernel starts by loading the stack pointer
        kernel = first.writes == STACK_POINTER and not first.reads
        return _with_flow(replace(listing, kernel=kernel, warnings=warnings))


def saved_texts(entry: Entry, text: str, workspace: Workspace) -> list[Disassembler]:
    """One for each cubin that the text was made from."""
    parts = split(text)
    if not parts:
        raise InputError(
            f"{entry.name} has no instructions. Save the output of `nvdisasm -c -hex` or `cuobjdump -sass`."
        )
    found: list[Disassembler] = []
    for number, part in enumerate(parts, 1):
        own = replace(
            entry,
            arch=part.arch,
            size=sum(function.size for function in part.functions),
            name=f"{entry.name}.{number}" if len(parts) > 1 else entry.name,
        )
        found.append(SavedText(CodeUnit(own, workspace), part))
    return found
