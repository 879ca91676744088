"""The pseudo-code computes what the rows do: as trees, and as text that a C compiler reads."""

import random
import re
import subprocess

import numpy as np
import pytest

import sassview
from sassview.model.pseudo.code import Code
from sassview.sass import registers
from sassview.sass.semantics.effects import Load, Set, Store
from support import build, folded, libraries, random_code
from support.sass import analyse

PRELUDE = """#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <algorithm>
using namespace std;
typedef unsigned u32;
#define UNSIGNED(name, pick) u32 name(u32 a, u32 b) { return pick(a, b); }
UNSIGNED(umin, min) UNSIGNED(umax, max)
int rotate_left(u32 a, int by) { return a << by | a >> (32 - by); }
int copysignf(int a, int b) { return a & INT_MAX | b & INT_MIN; }
#define as_int(x) (x)
#define as_float(x) (x)
int shared_int[64];
"""


@pytest.mark.parametrize("first", [0, 300])
def test_random_code(first):
    for seed in range(first, first + 100):
        source = random_code.program(seed, random_code.WORDS + 2 * random_code.OTHERS)
        assert folded.check(Code(analyse(source))), source


def _by_rows(analysis, memory):
    held, memory = dict.fromkeys(range(registers.BITS), np.zeros(folded.THREADS, np.uint32)), dict(memory)
    held |= dict.fromkeys(registers.bits(registers.PREDICATES), ~folded.ALL)
    for instruction in analysis.listing.instructions:

        def value(tree, held=held):
            return folded.Claim(tree, held, folded.Moment(0, False)).bits

        ran, held = value(instruction.meaning.guard), dict(held)
        for each in instruction.meaning.effects:
            if isinstance(each, Store):
                at = each.place.address.number // 4
                memory[at] = np.where(ran, value(each.values[0]), memory[at])
            elif isinstance(each, Set | Load):
                target = each.target if isinstance(each, Set) else each.targets[0]
                new = value(each.value) if isinstance(each, Set) else memory[each.place.address.number // 4]
                held[target.detail] = np.where(ran, new, held[target.detail])
    return np.array(list(memory.values())).T


def _as_c(code):
    lines = [code.line(row) for row in range(len(code.analysis.listing))]
    names = {piece.text for line in lines for piece in line.pieces if piece.subject}
    declared = "".join(f"{'bool' if re.search(r'P[0-9]', each) else 'int'} {each} = 0; " for each in names)
    return declared + "\n".join(f"{re.sub(' }$', '; }', each.text)};" for each in lines if not each.folded)


def test_the_text_is_c_that_gives_the_same(tmp_path):
    analyses = [
        analyse(random_code.program(seed, random_code.WORDS, branches=False), sm=80) for seed in range(300)
    ]
    bodies = [_as_c(Code(each)) for each in analyses]
    choose = random.Random(0).choice
    inputs = [
        [choose((choose(range(-9, 9)), choose(range(1 << 32)), 1 << 31)) % (1 << 32) for _ in range(64)]
        for _ in range(64)
    ]
    (tmp_path / "all.cpp").write_text(
        PRELUDE
        + "".join(f"void f{at}() {{ {body} }}\n" for at, body in enumerate(bodies))
        + f"u32 inputs[64][64] = {str(inputs).replace('[', '{').replace(']', '}')};\n"
        + f"int main() {{ for (auto f : {{{', '.join(f'f{at}' for at in range(len(bodies)))}}})"
        + "for (auto& each : inputs) { copy_n(each, 64, shared_int); f();"
        + "fwrite(shared_int, 4, 64, stdout); } }"
    )
    subprocess.run(["g++", "-w", "-fwrapv", tmp_path / "all.cpp", "-o", tmp_path / "all"], check=True)
    output = subprocess.run([tmp_path / "all"], capture_output=True, check=True).stdout
    results = np.frombuffer(output, np.uint32).reshape(-1, 64, 64)
    for analysis, body, result in zip(analyses, bodies, results, strict=True):
        assert (_by_rows(analysis, enumerate(np.array(inputs, np.uint32).T)) == result).all(), body


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("idioms.cu", "-arch=sm_75"),
        ("idioms.cu", "-arch=sm_120"),
        ("basic.cu", "-arch=sm_86 -G"),
        ("references.cu", "-arch=sm_90 -rdc=true"),
        ("meanings/memory.cu", "-arch=sm_90a"),
        ("meanings/copies.cu", "-arch=sm_90a"),
    ],
)
def test_our_kernels(source, flags):
    with sassview.open(build.nvcc(source, "-cubin", *flags.split())) as binary:
        assert sum(folded.check(Code(each.analyse()), 600) for each in binary.functions()) > 500


@pytest.mark.parametrize(("name", "arch"), [("nvjpeg", "sm_75"), ("cublas", "sm_90"), ("curand", "sm_120")])
def test_real_libraries(name, arch):
    with sassview.open(libraries.library(name)) as binary:
        small = [each for each in binary.functions(arch=arch) if each.instructions < 1500]
        assert sum(folded.check(Code(each.analyse())) for each in random.Random(0).sample(small, 5)) > 500
