"""The addresses and rows of functions, and what a symbol names."""

import pytest

from sassview.analysis.emulation.program import Program
from sassview.analysis.emulation.setup import Pointer, StoppedError
from support.emulated import setup_of

LONG = "g" * 70


@pytest.fixture
def program():
    functions = {"_Z1fi": "NOP; NOP; .L_x_1:; NOP; EXIT", LONG: "EXIT"}
    symbols = {"tile": 0x400, "table": Pointer("target", 8)}
    return Program(
        setup_of("NOP; .L_x_0:; BRA `(.L_x_0)", functions=functions, symbols=symbols).module, "kernel"
    )


def test_functions_lie_4_gib_apart_and_their_rows_follow_each_other_with_a_spare_one(program):
    assert [program.address_of(each) for each in (LONG, "_Z1fi", "kernel", LONG)] == [2**32, 2**33, 0, 2**32]
    addresses = [0x20, 2**33 + 0x30, 2**32, 2**33, 2**33 + 0x40, 2**33 + 1, 2**31, 3 * 2**32, 9 * 2**32]
    assert list(map(program.row_at, addresses)) == [2, 7, 9, 4, None, None, None, None, None]
    assert (program.rows, program.site(7).address, program.site(7).instruction.opcode) == (11, 0x30, "EXIT")
    assert [program.place(row) for row in (0, 2, 3, 4, 7, 8)] == [
        "0000",
        "0020",
        "0020",
        "0000 in f",
        "0030 in f",
        "0030 in f",
    ]
    assert len(program.title(LONG)) == 60


@pytest.mark.parametrize(
    ("text", "found", "bit"),
    [
        ("0x30", Pointer("kernel", 48), 0),
        ("-0x10", Pointer("kernel", -16), 0),
        ("`(.L_x_0)", Pointer("kernel", 16), 0),
        ("32@hi((kernel + .L_x_0@srel))", Pointer("kernel", 16), 32),
        ("32@lo(table+0x1c)", Pointer("target", 36), 0),
        ("32@hi(table)", Pointer("target", 8), 32),
        ("`(tile + -0x14)", 0x3EC, 0),
        ("tile+0x410", 0x810, 0),
    ],
)
def test_what_an_operand_names(program, text, found, bit):
    assert program.symbol(0, text) == (found, bit)


@pytest.mark.parametrize(("text", "name"), [("32@lo(unknown)", "unknown"), ("a b", "a b")])
def test_an_unknown_symbol_stops_the_run(program, text, name):
    with pytest.raises(StoppedError, match=f"address of {name} is not known"):
        program.symbol(0, text)
