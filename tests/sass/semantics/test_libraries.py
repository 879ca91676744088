"""The table against real code, as nvdisasm lists it with its labels and relocations."""

import pytest

import sassview
from sassview.sass.semantics import effects, text
from sassview.sass.semantics.tree import Op
from support import build, libraries


def registers_of(meaning):
    reads, writes = meaning.guard.registers, 0
    for effect in meaning.effects:
        for each in effects.inputs(effect):
            reads |= each.registers
        for each in effects.targets(effect):
            writes |= each.registers
        writes |= effect.writes if isinstance(effect, effects.Opaque) else 0
    return reads, writes


def unmodelled(functions):
    """Also holds each tree to the registers of its layout, which `verify` holds to nvdisasm's."""
    code = {each.text: each for function in functions for each in function.listing.instructions}
    assert len(code) > 1000
    for each in code.values():
        reads, writes = registers_of(each.meaning)
        assert (reads & ~each.reads, writes) == (0, each.writes), each.text
        assert text.of(each.meaning)
    return {each.mnemonic for each in code.values() if not each.modelled and not each.entry.hardware}


@pytest.mark.parametrize("arch", ["sm_75", "sm_120"])
def test_a_quarter_of_nvjpeg_is_modelled(arch):
    with sassview.open(libraries.library("nvjpeg")) as binary:
        assert unmodelled(binary.functions(arch=arch)[::4]) == set()


@pytest.mark.parametrize("flags", ["sm_75", "sm_80", "sm_90a", "sm_90a -G", "sm_100a", "sm_120a"])
def test_every_family_of_instructions_is_modelled(flags):
    with sassview.open(build.nvcc("families.cu", "-cubin", *f"-arch={flags}".split())) as binary:
        # BMOV switches lanes on for a texture's gradients.
        assert unmodelled(binary.functions()) <= {"BMOV.32", "BMOV.32.PQUAD"}


@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_120"])
def test_constants_that_the_linker_places_are_modelled_without_a_bank(arch):
    with sassview.open(build.nvcc("relocated.cu", "-cubin", "-rdc=true", f"-arch={arch}")) as binary:
        code = [each for function in binary.functions() for each in function.listing.instructions]
        costs = {each.space: each for each in binary.function("looks_up").memory()}
    assert [each.text for each in code if not each.modelled] == []
    words = [node for each in code for node in each.meaning.nodes() if node.op is Op.CONSTANT]
    symbols = {
        node.detail for word in words if word.detail is None for node in word.nodes() if node.op is Op.SYMBOL
    }
    assert {"count", "(table + 0x8)"} <= symbols
    assert costs["constant"].transactions == 8  # distinct addresses
    assert "data that is loaded" in costs["shared"].reason  # and no parameter
