"""Records what an sm_90 GPU makes of each form that works on registers alone.

    python -m benchmarks.gpu.form_search FORMS.txt CUBIN...    # needs no GPU
    python -m benchmarks.gpu.forms FORMS.txt FOLDER SECONDS    # gives tests/recorded/semantics/forms.*

FOLDER/unequal.npz has some of the outputs that sassview gets wrong.
"""

import ctypes
import itertools
import lzma
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.gpu import form_kernel, samples
from benchmarks.gpu.driver import Driver
from benchmarks.gpu.form_search import instruction_of
from sassview.sass.instruction import Instruction
from sassview.sass.semantics.tree import Op

APPROXIMATE_STEP = 37  # of what MUFU gives, only so many values apart are kept
ILLEGAL, APPROXIMATE = "illegal", "approximate"
_MOST_UNEQUAL, _LONGEST_WAIT = 120, 30
Forms = list[tuple[int, str]]


def _host() -> tuple[bytes, int]:
    """The cubin, and where its code starts."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "form.cu")).write_text(form_kernel.HOST)
        subprocess.run(
            ["nvcc", "-cubin", "-arch=sm_90a", source, "-o", cubin := Path(folder, "form.cubin")], check=True
        )
        sections = subprocess.run(
            ["cuobjdump", "-elf", cubin], capture_output=True, text=True, check=True
        ).stdout
        return cubin.read_bytes(), int(
            re.findall(r"^ +\w+ +(\w+) .* \.text\.form$", sections, re.MULTILINE)[0], 16
        )


class Outcome(NamedTuple):
    """What the GPU gave for one form."""

    digest: str  # or ILLEGAL
    values: np.ndarray | None = None  # those of MUFU, whose digest says nothing
    unequal: np.ndarray | None = (
        None  # for some samples that sassview gets wrong: the number, then the outputs
    )


def _outcome(instruction: Instruction, measured: np.ndarray) -> Outcome:
    if any(each.op is Op.APPROXIMATE for each in instruction.meaning.nodes()):
        return Outcome(APPROXIMATE, measured[0, ::APPROXIMATE_STEP])
    wrong = np.flatnonzero((measured != form_kernel.expected(instruction)).any(0))
    some = wrong[:: len(wrong) // _MOST_UNEQUAL + 1]
    shown = np.vstack([some.astype(np.uint32), measured[:, some]]) if len(some) else None
    return Outcome(form_kernel.digest(measured), unequal=shown)


def _serve(host: tuple[bytes, int], pipe: Connection) -> None:
    """An illegal instruction ends the context, so the process then stops after saying so."""
    gpu, (cubin, start), (before, after) = Driver(), host, form_kernel.around()
    inputs, outputs = gpu.upload(samples.all_samples()), gpu.buffer()
    while True:
        word, text = pipe.recv()
        instruction = instruction_of(word, text)
        code = b"".join(each.to_bytes(16, "little") for each in (*before, word, *after))
        shift = 5 * form_kernel.is_uniform(instruction)
        values = inputs, outputs, ctypes.c_uint64(shift), ctypes.c_uint64(form_kernel.CONSTANT)
        try:
            [kernel] = gpu.kernels(cubin[:start] + code + cubin[start + len(code) :]).values()
            gpu.launch(kernel, [samples.COUNT // 32 << shift], [32], *values)
        except RuntimeError:
            pipe.send_bytes(b"")
            return
        pipe.send_bytes(gpu.download(outputs, samples.COUNT * form_kernel.OUTPUT_WORDS).tobytes())


def _judge(word: int, text: str, outputs: bytes) -> Outcome:
    return _outcome(
        instruction_of(word, text), np.frombuffer(outputs, np.uint32).reshape(samples.COUNT, -1).T
    )


def _risks(word: int, text: str) -> set[object]:
    """What may make a form illegal, though nvdisasm names it."""
    instruction = instruction_of(word, text)
    marks = {
        *instruction.modifiers,
        *re.findall(r"\.(\w+)", " ".join(instruction.operands)),
        word & 0xFFF,
        len(instruction.operands),
    }
    return {
        (instruction.opcode, *sorted(map(str, pair)))
        for pair in itertools.combinations_with_replacement(marks, 2)
    }


def _outputs(forms: Forms, deadline: float) -> Iterator[tuple[int, str, bytes | None]]:
    """Starting anew after an illegal form takes a second. So those with the fewest untried traits run first,
    and none runs that shares such a trait with an illegal one.
    """
    host, context, pipe = _host(), multiprocessing.get_context("fork"), None
    left, legal, suspect = {each: _risks(*each) for each in forms}, set[object](), set[object]()
    for most in itertools.count(1):
        for form, risks in list(left.items()):
            untried = risks - legal
            if time.monotonic() > deadline or most > 100:
                return
            if len(untried) > most or untried & suspect:
                continue
            if pipe is None:
                pipe, theirs = context.Pipe()
                (child := context.Process(target=_serve, args=(host, theirs), daemon=True)).start()
            pipe.send(form)
            outputs = pipe.recv_bytes() if pipe.poll(_LONGEST_WAIT) else b""
            del left[form]
            if len(outputs) == 4 * samples.COUNT * form_kernel.OUTPUT_WORDS:
                legal |= risks
                yield *form, outputs
            else:
                suspect, pipe = suspect | untried, None
                child.kill()
                yield *form, None


def record(forms: Forms, folder: Path, seconds: float) -> None:
    """Forms that were not tried are left out."""
    with multiprocessing.get_context("fork").Pool() as pool:
        pending = {
            word: outputs and pool.apply_async(_judge, (word, text, outputs))
            for word, text, outputs in _outputs(forms, time.monotonic() + seconds)
        }
        found = {word: each.get() if each else Outcome(ILLEGAL) for word, each in pending.items()}
    lines = [f"{word:032x} {found[word].digest} {text}\n" for word, text in forms if word in found]
    (folder / "forms.txt.xz").write_bytes(lzma.compress("".join(lines).encode()))
    for name, part in (("approximate", 1), ("unequal", 2)):
        arrays: dict[str, Any] = {
            f"{word:032x}": each[part] for word, each in found.items() if each[part] is not None
        }
        np.savez_compressed(folder / f"{name}.npz", **arrays)
        print(len(arrays), name)
    print(
        sum(each.digest == ILLEGAL for each in found.values()),
        "illegal;",
        len(found),
        "of",
        len(forms),
        "ran",
    )


if __name__ == "__main__":
    listed = [(int(line[:32], 16), line[33:]) for line in Path(sys.argv[1]).read_text().splitlines()]
    record(listed, Path(sys.argv[2]), float(sys.argv[3]))
