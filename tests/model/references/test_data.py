import struct

import pytest

import sassview
from sassview.model.references import data
from sassview.model.references.data import Storage
from support.build import nvcc


def named_by(analysis):
    """What each constant operand with no index is, by title."""
    words = [each for i in analysis.listing.instructions for each in i.constants if not each.address.terms]
    found = [data.constant(analysis, each.bank, each.address.offset) for each in words if each.bank]
    return {(each.text or each.title, each.address_byte): each for each in found if each}


@pytest.fixture(scope="module")
def linked():
    with sassview.open(nvcc("references.cu", "-cubin", "-arch=sm_86")) as binary:
        yield binary


def test_a_word_of_the_users_bank_lies_in_its_variable(linked):
    weights = named_by(linked.function("direct").analyse())["weights", 0]
    assert (weights.storage, weights.offset, weights.is_address) == (Storage.CONSTANT, 12, False)
    assert weights.can_change
    assert weights.content == struct.pack("<8f", *range(1, 9))


def test_the_table_of_addresses_points_to_variables_and_strings(linked):
    found = named_by(linked.function("direct").analyse())
    assert found["counter", 4].is_address
    assert found["counter", 0].content is None
    assert found["table", 0].content == struct.pack("<4h", 10, 20, 30, 40)
    string = named_by(linked.function("talk").analyse())["k is %d\n", 0]
    assert (string.storage, string.can_change) == (Storage.STRING, False)


def test_a_symbol_of_relocatable_code_has_its_pointers():
    with sassview.open(nvcc("references.cu", "-cubin", "-arch=sm_90", "-rdc=true")) as binary:
        analysis = binary.function("tabled").analyse()
        table = data.symbol(analysis, "32@hi(ops)")
        assert (table.address_byte, table.pointers) == (4, {0: "_Z5twicef", 8: "_Z5halvef"})
        assert data.symbol(analysis, "`((weights + 0xc))").offset == 12
        assert data.symbol(analysis, "vprintf").storage is Storage.FUNCTION
        assert data.symbol(analysis, "absent") is None
