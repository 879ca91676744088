"""Each form that works on registers alone gives what an H200 gave, on 16,384 samples."""

import lzma
from collections import defaultdict

import numpy as np
import pytest

from benchmarks.gpu import form_kernel, forms, samples
from benchmarks.gpu.form_search import instruction_of
from sassview.sass.numbers import formats
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import BF16, F16, F32, F64
from support.emulated import RECORDED

BY_OPCODE = defaultdict(list)
for line in lzma.decompress((RECORDED / "forms.txt.xz").read_bytes()).decode().splitlines():
    word, digest, text = line.split(" ", 2)
    if digest != forms.ILLEGAL:
        BY_OPCODE[text.removeprefix("@P6 ").split()[0].split(".")[0]].append((word, digest, text))

# The PTX manual's bounds: the error relative to the result, and one that is allowed whatever the result.
ERRORS = {
    "rcp": (2**-23, 0),
    "sqrt": (2**-23, 0),
    "rsq": (2**-22.9, 0),
    "ex2": (2**-22, 0),
    "tanh": (2**-11, 0),
}
ERRORS |= {"lg2": (2**-22, 2**-22), "sin": (0, 2**-20.5), "cos": (0, 2**-20.5)}
NARROW_ERRORS = {F16: 2**-9.9, BF16: 2**-7, F64: 2**-19}


@pytest.mark.parametrize("opcode", sorted(BY_OPCODE.keys() - {"MUFU"}))
def test_every_bit_equals_the_gpus(opcode):
    found = [
        text
        for word, digest, text in BY_OPCODE[opcode]
        if form_kernel.digest(form_kernel.expected(instruction_of(int(word, 16), text))) != digest
    ]
    assert found == []


def test_approximations_are_within_their_documented_error():
    measured = np.load(RECORDED / "approximate.npz")
    for word, _, text in BY_OPCODE["MUFU"]:
        instruction = instruction_of(int(word, 16), text)
        [node] = (each for each in instruction.meaning.nodes() if each.op is Op.APPROXIMATE)
        results = measured[word], form_kernel.expected(instruction)[0, :: forms.APPROXIMATE_STEP]
        with np.errstate(all="ignore"):
            theirs, ours = (
                formats.widened(each.astype(np.uint64) << 32 if node.type == F64 else each, node.type)
                for each in results
            )
        relative, absolute = ERRORS[node.detail]
        # Both are rounded, and ours by up to half a unit in the last place.
        relative = relative + 2**-24 if node.type == F32 else NARROW_ERRORS[node.type]
        absolute = max(absolute, 2**-24 if node.type == F16 else 0)
        np.testing.assert_allclose(theirs, ours, relative, absolute, err_msg=text)


def test_the_recording_is_broad():
    assert sum(map(len, BY_OPCODE.values())) > 6000
    edges = samples.all_samples()[4 * samples.PER_KIND : 5 * samples.PER_KIND, samples.A]
    assert {0x80000000, 1, 0x7F800000, 0x7FC00000} <= set(edges.tolist())
