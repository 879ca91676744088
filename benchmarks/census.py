"""In how many functions is every instruction modelled? `python -m benchmarks.census [LIBRARY...]`

Encodings that differ only in their registers, guards, scheduling bits and the middle of an immediate are one
form, and nvdisasm names one example of each. The operands of relocatable code are not all in its words, so
that is listed in full. Textures, surfaces and tcgen05 are left out.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import sassview
from benchmarks.gpu.form_search import disassembled
from sassview.model.binary import Binary
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.instruction import Instruction, decode
from sassview.sass.text import unlisted
from support import libraries, nvidia

LIBRARIES = ("cublas", "cublasLt", "curand", "nccl", "nvjpeg")
ARCHITECTURES = (75, 80, 90, 120)
_LOW, _HIGH = np.uint64(0xFFE0_0000_0000_0FFF), np.uint64((1 << 41) - 256)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def _keys(words: np.ndarray) -> np.ndarray:
    low, high = words.T
    fields = (low >> 16, low >> 24, low >> 32, high)
    zeros = sum((field & 255 == 255).astype(np.uint64) << 16 + at for at, field in enumerate(fields))
    kept = low & _LOW | zeros
    keys: np.ndarray = kept * _MIXERS[0] ^ (high & _HIGH) * _MIXERS[1] + (kept >> 29)
    return keys


def _functions(units: Sequence[CodeUnit], examples: dict[int, int]) -> Iterator[np.ndarray]:
    """The keys of each function's forms. `examples` gains an encoding for each."""
    for unit in units:
        cubin = unit.cubin()
        for code in cubin.code():
            words = np.frombuffer(cubin.data, np.uint64, code.size // 8, code.offset).reshape(-1, 2)
            keys, first = np.unique(_keys(words), return_index=True)
            for key, at in zip(keys.tolist(), first.tolist(), strict=True):
                if key not in examples:
                    examples[key] = int.from_bytes(words[at].tobytes(), "little")
            yield keys


def _decoded(word: int, text: str | None, sm: int) -> Instruction:
    return (
        decode(text, sm, literal=word >> 32 & 0xFFFFFFFF)
        if text
        else unlisted.instruction(word.to_bytes(16, "little"), 0, sm)
    )


def _lacking(instruction: Instruction) -> str:
    return (
        ""
        if instruction.modelled or instruction.entry.hardware
        else f"{instruction.mnemonic}: {instruction.meaning.unknown}"
    )


def _lacking_in_words(units: Sequence[CodeUnit], sm: int) -> list[set[str]]:
    examples: dict[int, int] = {}
    functions = list(_functions(units, examples))
    texts = disassembled(examples.values(), f"SM{sm}{'a' * (sm >= 90)}", str(nvidia.tool("nvdisasm")))
    named = {key: _decoded(word, texts.get(word), sm) for key, word in examples.items()}
    lacking = {key: why for key, each in named.items() if (why := _lacking(each))}
    wanted = np.array(list(lacking), np.uint64)
    return [{lacking[key] for key in keys[np.isin(keys, wanted)].tolist()} for keys in functions]


def count(binary: Binary, sm: int, missing: Counter[str]) -> tuple[int, int]:
    """The functions that are wholly modelled, and all of them."""
    functions = [each for each in binary.functions() if each.unit.is_cubin and each.section.arch.sm == sm]
    linked = list(dict.fromkeys(each.unit for each in functions if each.unit.linked))
    reasons = _lacking_in_words(linked, sm) if linked else []
    reasons += [
        set(map(_lacking, set(each.listing.instructions))) - {""}
        for each in functions
        if not each.unit.linked
    ]
    missing.update(why for each in reasons for why in each)
    return reasons.count(set()), len(reasons)


def main(names: Sequence[str]) -> None:
    missing = Counter[str]()
    print("| library |", *(f"sm_{sm} |" for sm in ARCHITECTURES))
    print("|---|" + "--:|" * len(ARCHITECTURES))
    for name in names:
        with sassview.open(libraries.library(name) if name in LIBRARIES else name) as binary:
            found = [count(binary, sm, missing) for sm in ARCHITECTURES]
        print(f"| {Path(name).name} |", *(f"{whole:,} of {every:,} |" for whole, every in found), flush=True)
    for why, functions in missing.most_common(20):
        print(f"{functions:7,} functions have {why}")


if __name__ == "__main__":
    main(sys.argv[1:] or LIBRARIES)
