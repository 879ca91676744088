"""A full dump holds each cubin twice, so the plain copy says what the loaded one must become."""

import io
import random

import pytest
from elftools.elf.elffile import ELFFile

from sassview.binary.cubin.cubin import Cubin
from sassview.binary.relocated import unrelocated
from support import recorded


def copies(name):
    sections = ELFFile(io.BytesIO(recorded.crash(f"{name}.core").read_bytes())).iter_sections()
    images = (each.data() for each in sections if "elfimg" in each.name)
    plain, loaded = (each for each in images if each.startswith(b"\x7fELF"))
    return plain, loaded


def code_symbols(cubin):
    return [each for each in cubin.symbols() if each.kind == 2]


@pytest.mark.parametrize("name", ["overrun", "callee", "debug"])
def test_code_lines_and_functions_are_those_of_the_plain_cubin(name):
    plain, loaded = copies(name)
    expected, found = Cubin(plain), Cubin(unrelocated(loaded))
    assert code_symbols(Cubin(loaded)) != code_symbols(expected) == code_symbols(found)
    for title in expected.headers.keys() - {".symtab", ".debug_info"}:  # these hold variables' places too
        assert found.section(title) == expected.section(title), title
    assert unrelocated(plain) == plain


def test_damage_changes_no_length_and_raises_nothing():
    loaded, chance = copies("overrun")[1], random.Random(1)
    for _ in range(300):
        damaged = bytearray(loaded)
        for _ in range(20):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        assert len(unrelocated(bytes(damaged))) == len(loaded)
