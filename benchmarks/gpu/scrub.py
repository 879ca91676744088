"""Takes the recording machine out of reports and dumps, and compresses them: `scrub FILE... FOLDER`.

Nothing moves within a file, so NVIDIA's tools still read the result.
"""

import io
import lzma
import re
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

_ABOUT_THE_MACHINE = re.compile(
    rb"(?<=Linux\x12.)#[ -~]+|(?:Intel\(R\)|AMD EPYC)[ -!#-~]+|(?<=x86_64\*\x02)\w\w"
    rb"|(?<=\n\t)\d+\.\d+\.\d+\.\d|(?<=/)(?:opt|usr)/[a-z][\w./-]*[a-z](?=[ .\d\"])"
    rb"|(?<= -o /)[\w./-]+",
    re.DOTALL,
)
_OWN_SOURCES = (b"crashes.cu", b"overrun.cu", b"stuck.cu", b"crashing.py")
_TOOLKIT = re.compile(rb"/(?:usr|opt)/[\w./-]+")
_FLAGS_AT = 24


def _report(data: bytes) -> bytes:
    return _ABOUT_THE_MACHINE.sub(lambda found: b"x" * len(found[0]), data)


def without_toolkit(cubin: bytes) -> bytes:
    return _TOOLKIT.sub(lambda path: b"/".ljust(len(path[0]), b"x"), cubin)


def dump(data: bytes, sources: tuple[bytes, ...] = _OWN_SOURCES) -> bytes:
    """The driver's own cubins become zeros, and so does memory, which holds their code, but for what we
    allocated.
    """
    cleared, sections = bytearray(data), list(ELFFile(io.BytesIO(data)).iter_sections())
    parameters = (each.data() for each in sections if ".param" in each.name)
    pointers = {
        int.from_bytes(each[at : at + 8], "little") for each in parameters for at in range(0, len(each), 8)
    }
    for section in sections:
        start, content = section["sh_offset"], section.data()
        foreign = "elfimg" in section.name and not any(name in content for name in sources)
        is_ours = any(0 <= each - section["sh_addr"] < len(content) for each in pointers)
        if foreign or (".global." in section.name and not is_ours and content[1 << 15 :].strip(b"\0")):
            cleared[start : start + len(content)] = bytes(len(content))
        elif "elfimg" in section.name:
            cleared[start : start + len(content)] = without_toolkit(content)
        elif section.name == ".cudbg.meta":  # all but the flags
            flags = content[_FLAGS_AT : _FLAGS_AT + 4]
            cleared[start : start + len(content)] = (bytes(_FLAGS_AT) + flags).ljust(len(content), b"\0")
        elif section.name == ".cudbg.devtbl":
            cleared[start + 28 : start + 32] = bytes(4)  # its place on the bus
    return bytes(cleared)


def _debugger(data: bytes) -> bytes:
    return _TOOLKIT.sub(b"/x", data)


if __name__ == "__main__":
    *files, folder = map(Path, sys.argv[1:])
    for file in files:
        scrub = {".ncu-rep": _report, ".core": dump, ".gdb": _debugger}.get(file.suffix, bytes)
        (folder / f"{file.name}.xz").write_bytes(lzma.compress(scrub(file.read_bytes())))
