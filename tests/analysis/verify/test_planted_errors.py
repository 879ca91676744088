"""Errors planted in our side of a real comparison must be caught, also right beside a fault of nvdisasm."""

import functools
from dataclasses import replace
from types import SimpleNamespace

import pytest

import sassview
from sassview.analysis.verify import agreement
from sassview.analysis.verify.faults import Fault
from sassview.features import verification
from sassview.sass.registers import BIT_OF, GPR, STACK_POINTER, bits
from sassview.sass.text.reference import Marks
from support import build
from support.sass import analyse

UNUSED = 1 << BIT_OF["R200"]


@functools.cache
def recorded(arch):
    """The arguments that `verify.compare` gets for each function, by name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agreement, "compare", lambda *given: SimpleNamespace(given=given, disagreements=[]))
        with sassview.open(build.nvcc("families.cu", "-cubin", f"-arch={arch}")) as binary:
            return {
                function.name: case.given for function, case in verification.compare(list(binary.functions()))
            }


def case(name, arch="sm_100a"):
    found = SimpleNamespace(
        **dict(zip(("listing", "flow", "life", "marks", "successors"), recorded(arch)[name], strict=True))
    )
    assert not caught(found)
    return found


def caught(found, **changes):
    result = agreement.compare(**vars(found) | changes)
    return {(found.listing.row_at(each.address), each.about) for each in result.disagreements}


def row_of(found, text):
    return next(row for row, each in enumerate(found.listing.instructions) if text in each.text)


def flipped(life, field, row, mask):
    values = list(getattr(life, field))
    values[row] ^= mask
    return replace(life, **{field: values})


@pytest.mark.parametrize("field", ["reads", "writes"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("floats", "DFMA"),
        ("floats", "CALL.REL"),
        ("driver_calls", "CALL.ABS"),
        ("async_copies", "ZFILL"),
        ("one_texture", "TEX.LL.AOFFI"),
        ("one_texture", "TLD4.R"),
    ],
)
def test_extra_operand_is_caught(name, text, field):
    found = case(name)
    row = row_of(found, text)
    assert (row, field) in caught(found, life=flipped(found.life, field, row, UNUSED))


@pytest.mark.parametrize(
    ("name", "text", "field"),
    [
        ("floats", "DFMA", "reads"),
        ("floats", "DFMA", "writes"),
        ("floats", "CALL.REL", "writes"),
        ("async_copies", "ZFILL", "reads"),
        ("one_texture", "TEX.LL.AOFFI", "reads"),
        ("one_texture", "TLD4.R", "writes"),
    ],
)
def test_operand_that_is_too_narrow_is_caught(name, text, field):
    found = case(name)
    row = row_of(found, text)
    marked = getattr(found.marks[found.listing.addresses[row]], field) & getattr(found.life, field)[row]
    last = 1 << max(bits(marked & GPR.mask))
    assert (row, field) in caught(found, life=flipped(found.life, field, row, last))


def test_call_that_overwrites_a_preserved_register_is_caught():
    found = case("driver_calls")
    row = row_of(found, "vprintf")
    assert (row, "writes") in caught(found, life=flipped(found.life, "writes", row, 1 << BIT_OF["R40"]))


@pytest.mark.parametrize("name", ["jump_table", "recursion", "driver_calls", "async_copies"])
def test_register_that_is_live_for_no_reason_is_caught_in_every_row(name):
    found = case(name)
    life = replace(found.life, after=[after | UNUSED for after in found.life.after])
    rows = range(found.flow.blocks[found.flow.padding].start if found.flow.padding else len(found.listing))
    assert caught(found, life=life) == {(row, "live") for row in rows}


@pytest.mark.parametrize(
    ("name", "text"), [("floats", "DFMA"), ("driver_calls", "CALL.ABS"), ("one_texture", "TEX.LL.AOFFI")]
)
def test_live_register_that_is_shown_dead_is_caught(name, text):
    found = case(name)
    row = row_of(found, text) - 1
    life, theirs = found.life, found.marks[found.listing.addresses[row]].live
    passing = life.after[row] & theirs & ~life.reads[row] & ~life.writes[row]
    assert passing & ~STACK_POINTER
    assert (row, "live") in caught(found, life=flipped(life, "after", row, passing & ~STACK_POINTER))


@pytest.mark.parametrize(
    ("name", "text"), [("jump_table", "BRX"), ("recursion", "CALL"), ("driver_calls", "BPT.TRAP")]
)
def test_wrong_edge_is_caught(name, text):
    found = case(name)
    row, successors = row_of(found, text), list(found.flow.successors)
    block = found.flow.block_at(row)
    successors[block] = [*successors[block][1:], 0]
    assert (row, "edges") in caught(found, flow=replace(found.flow, successors=successors))


# Each row has nvdisasm's reads, writes and other live registers. This loop ends in a call that only branches.
CALL_AS_JUMP = [
    ("MOV R16, RZ", "", "R16", ""),
    ("MOV R17, RZ", "", "R17", ""),
    ("MOV R18, RZ", "", "R18", ""),
    (".L_x_0:\nISETP.NE.AND P0, PT, R18, RZ, PT", "R18", "P0", ""),
    ("@P0 CALL.REL.NOINC `(.L_x_1)", "R0 R1 P0", "R0 P0", "R18"),
    ("BRA `(.L_x_0)", "", "", "R18"),
    (".L_x_1:\nSTS [RZ], R16", "R16", "", ""),
    ("EXIT", "", "", ""),
]
# nvdisasm keeps R2 from the start, though the two guarded writes cover every path.
GUARDED_WRITES = [
    ("MOV R2, RZ", "", "R2", ""),
    ("MOV R3, RZ", "", "R3", "R2"),
    ("ISETP.NE.AND P0, PT, RZ, RZ, PT", "", "P0", "R2"),
    ("@P0 MOV R2, RZ", "P0", "R2", ""),
    ("@!P0 MOV R2, RZ", "P0", "R2", ""),
    ("STS [RZ], R2", "R2", "", ""),
    ("EXIT", "", "", ""),
]
PREDICATE_MASK = [
    ("ISETP.NE.AND P0, P1, RZ, RZ, PT", "", "P0 P1", ""),
    ("NOP", "", "", ""),
    ("P2R R0, PR, RZ, 0x1", "", "R0", ""),
    ("EXIT", "", "", ""),
]


def by_hand(rows):
    found, marks = analyse("\n".join(row[0] for row in rows), sm=80), {}
    for number, (_, *cells) in enumerate(rows):
        reads, writes, others = (sum(1 << BIT_OF[name] for name in cell.split()) for cell in cells)
        marks[16 * number] = Marks(reads, writes, reads | writes | others)
    return SimpleNamespace(
        listing=found.listing, flow=found.flow, life=found.life_ranges, marks=marks, successors={}
    )


@pytest.mark.parametrize(
    ("rows", "fault", "row", "register"),
    [
        (CALL_AS_JUMP, Fault.DISGUISED_JUMP, 5, "R17"),
        (CALL_AS_JUMP, Fault.DISGUISED_JUMP, 5, "R18"),
        (GUARDED_WRITES, Fault.GUARDED_WRITE, 2, "R3"),
        (PREDICATE_MASK, Fault.PREDICATE_MASK, 1, "P1"),
    ],
)
def test_fault_explains_only_the_registers_that_it_moves(rows, fault, row, register):
    found = by_hand(rows)
    result = agreement.compare(**vars(found))
    assert (set(result.faults), result.disagreements) == ({fault}, [])
    assert caught(found, life=flipped(found.life, "after", row, 1 << BIT_OF[register])) == {(row, "live")}
