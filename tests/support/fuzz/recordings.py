"""Core dumps, the framing of reports, and logs."""

import io
import struct
import tempfile
from contextlib import suppress
from pathlib import Path

from elftools.elf.elffile import ELFFile

from sassview.binary import spelling
from sassview.binary.recordings import log, report_file
from sassview.binary.recordings.dump_file import DumpFile
from sassview.binary.recordings.dump_sections import Part
from sassview.binary.span import Span
from sassview.errors import SassviewError
from sassview.model.recordings.sanitized import Sanitized
from support import recorded


def _dump(span: Span) -> None:
    dump = DumpFile(span)
    _ = dump.cubins, dump.mapped, dump.devices, dump.sm_faults
    for warp in dump.warps[:8]:
        dump.words(warp.place, Part.UNIFORM_REGISTERS)
        dump.read(warp.block_place, Part.SHARED, 0x400, 4)
        for lane in warp.lanes[:2]:
            dump.words(lane.place, Part.REGISTERS)
            dump.read(None, Part.GLOBAL, lane.pc, 4)
            for address in (lane.pc, *dump.return_addresses(lane)[:4]):
                dump.code_at(address, warp.device)


def _report(span: Span) -> None:
    report = report_file.ReportFile(span)
    for launch in report.launches[:4]:
        report.functions_of(launch)
        report.with_only(launch)


def feed(data: bytes) -> None:
    if not data.startswith((b"\x7fELF", report_file.SIGNATURE)):
        if found := log.parse(data.decode(errors="replace")):
            crash = Sanitized(found, list)
            _ = crash.notes, [spelling.of(each.name) for each in crash.places[:4]]
        return
    with tempfile.TemporaryDirectory() as folder, suppress(SassviewError):
        (path := Path(folder, "input")).write_bytes(data)
        (_dump if data.startswith(b"\x7fELF") else _report)(Span.of(path))


def _without_zeros(data: bytes) -> bytes:
    """The same dump with its empty memory and cubins left out, so that mutations hit what is read."""
    body, headers, elf = bytearray(data[:64]), [], ELFFile(io.BytesIO(data))
    for number, section in enumerate(elf.iter_sections()):
        content = section.data() if section["sh_size"] < 1 << 16 and any(section.data()) else b""
        header = bytearray(data[elf["e_shoff"] + 64 * number :][:64])
        struct.pack_into("<QQ", header, 24, len(body), len(content))
        headers.append(header)
        body += content
    struct.pack_into("<Q", body, 40, len(body))
    return bytes(body) + b"".join(headers)


def seeds() -> list[bytes]:
    logs = [recorded.crash(f"{name}.log").read_bytes()[:2000] for name in ("callee", "racecheck", "hazards")]
    logs += [recorded.file(f"logs/{name}").read_bytes() for name in ("calling.gdb", "stuck.gdb", "both.log")]
    dump = _without_zeros(recorded.crash("overrun.core").read_bytes())
    return [dump, recorded.profile("unsampled.ncu-rep").read_bytes(), *logs]
