"""In how many functions is every instruction modelled? `python -m benchmarks.census [LIBRARY...]`

Encodings that differ only in their registers, guards, scheduling bits and the middle of an immediate are one
form, and nvdisasm names one example of each. Textures, surfaces and tcgen05 are left out.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import sassview
from benchmarks.gpu.form_search import disassembled
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.instruction import decode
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


def _lacking(word: int, text: str | None, sm: int) -> str:
    instruction = (
        decode(text, sm, literal=word >> 32 & 0xFFFFFFFF)
        if text
        else unlisted.instruction(word.to_bytes(16, "little"), 0, sm)
    )
    return (
        ""
        if instruction.modelled or instruction.entry.hardware
        else f"{instruction.mnemonic}: {instruction.meaning.unknown}"
    )


def count(units: Sequence[CodeUnit], sm: int, missing: Counter[str]) -> tuple[int, int]:
    """The functions that are wholly modelled, and all of them."""
    examples: dict[int, int] = {}
    functions = list(_functions(units, examples))
    texts = disassembled(examples.values(), f"SM{sm}{'a' * (sm >= 90)}", str(nvidia.tool("nvdisasm")))
    lacking = {key: why for key, word in examples.items() if (why := _lacking(word, texts.get(word), sm))}
    wanted = np.array(list(lacking), np.uint64)
    reasons = [{lacking[key] for key in keys[np.isin(keys, wanted)].tolist()} for keys in functions]
    missing.update(why for each in reasons for why in each)
    return reasons.count(set()), len(functions)


def main(names: Sequence[str]) -> None:
    missing = Counter[str]()
    print("| library |", *(f"sm_{sm} |" for sm in ARCHITECTURES))
    print("|---|" + "--:|" * len(ARCHITECTURES))
    for name in names:
        with sassview.open(libraries.library(name) if name in LIBRARIES else name) as binary:
            cubins = [each for each in binary.units if each.is_cubin]
            found = [
                count([each for each in cubins if each.entry.arch.sm == sm], sm, missing)
                for sm in ARCHITECTURES
            ]
        print(f"| {Path(name).name} |", *(f"{whole:,} of {every:,} |" for whole, every in found), flush=True)
    for why, functions in missing.most_common(20):
        print(f"{functions:7,} functions have {why}")


if __name__ == "__main__":
    main(sys.argv[1:] or LIBRARIES)
