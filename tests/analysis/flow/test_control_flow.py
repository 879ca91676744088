import dataclasses

import pytest

import sassview
from sassview.analysis.flow import control_flow
from support import build
from support.sass import analyse, listing


def edges(source, **options):
    flow = analyse(source, **options).flow
    return {(flow.blocks[a].start, flow.blocks[b].start, kind.value) for a, b, kind in flow.edges}


def test_backward_branch_that_only_rejoins_is_no_loop():
    source = """
        @P0 BRA `(.L_x_1)
        .L_x_0:
        EXIT
        .L_x_1:
        BRA `(.L_x_0)
    """
    assert edges(source) == {(0, 1, "fallthrough"), (0, 2, "taken"), (2, 1, "taken")}
    assert not analyse(source).flow.loops


@pytest.mark.parametrize(
    "branch", ["@P0 BRA", "BRA.DIV UR4,", "BRA P1,", "@!PT BRA", "BRA.U !UP0,", "@!P0 CALL.REL.NOINC"]
)
def test_conditional_branch_has_two_ways(branch):
    assert edges(f"{branch} `(.L_x_0)\nNOP\n.L_x_0:\nEXIT") >= {(0, 1, "fallthrough"), (0, 2, "taken")}


def test_bssy_makes_no_edge_and_a_trap_ends_the_path():
    assert edges("BSSY B0, `(.L_x_0)\nBPT.TRAP 0x1\n.L_x_0:\nEXIT") == set()


def test_padding_is_no_loop_but_a_real_endless_loop_is():
    assert not analyse("EXIT\n.L_x_0:\nBRA `(.L_x_0)\nNOP").flow.loops
    assert analyse("@P0 EXIT\n.L_x_0:\nBRA `(.L_x_0)\nNOP").flow.loops


def test_jump_to_unknown_targets_says_so():
    assert "unknown" in analyse("BRX R2 -0x10\nEXIT").doubts[0]


def test_nested_loops_with_break_continue_and_a_call_put_each_instruction_in_one_block():
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90")) as binary:
        function = binary.function("nested")
        flow = function.control_flow
    assert [row for block in flow.blocks for row in block] == list(range(function.code_bytes // 16))
    assert sorted(loop.depth for loop in flow.loops) == [1, 2]
    assert len(flow.calls) == 1


RETURN = "RET.REL.NODEC R20 0x0"


def flow_of(source):
    return analyse(source.replace("; ", "\n")).flow


@pytest.mark.parametrize(
    ("source", "length"),
    [
        ("EXIT; BRA 0x10", 1),
        ("NOP; EXIT; BRA 0x20; NOP; NOP; NOP", 2),
        ("EXIT; NOP; NOP; BRA 0x30", 1),
        ("NOP; NOP; EXIT; NOP; NOP; NOP; BRA 0x60; NOP", 3),
        ("@P0 EXIT; BRA 0x0; BRA 0x20", 2),
        ("NOP; NOP", 2),
        ("NOP; NOP; BRA 0x20", 3),
        ("BRA 0x0; NOP", 2),
        ("BRA 0x0", 1),
        ("EXIT; @P0 BRA 0x10", 2),
        ("EXIT; BRA 0x0", 2),
        ("EXIT; BRA 0x20; NOP", 3),
        ("EXIT; JMP 0x10", 2),
        ("EXIT; BSSY B0, 0x10", 2),
        ("MOV R0, RZ; BRA 0x10", 2),
        ("@P0 BRA 0x20; EXIT; BRA 0x20", 3),
        ("@P0 BRA 0x30; EXIT; NOP; BRA 0x30", 4),
    ],
)
def test_padding_is_a_branch_to_itself_that_nothing_enters(source, length):
    flow = flow_of(source)
    padding = len(flow.blocks) - 1 if length <= source.count(";") else None
    assert (flow.length, flow.padding) == (length, padding)


@pytest.mark.parametrize(
    ("source", "unknown", "unreachable"),
    [
        ("EXIT; EXIT", [], [1]),
        ("EXIT; NOP", [], [1]),
        ("EXIT; MOV R0, RZ", [1], []),
        ("EXIT; EXIT; YIELD", [2], []),
        ("EXIT; EXIT; EXIT; @P0 EXIT", [3], []),
        ("NOP; NOP; BRA 0x900; EXIT", [0], []),
        ('BRX R2 (*"BRANCH_TARGETS .L_x_0,.L_x_9"*); .L_x_0:; EXIT', [0], []),
    ],
)
def test_nothing_is_unreachable_where_code_is_cut_short_or_jumps_out(source, unknown, unreachable):
    flow = flow_of(source)
    assert (sorted(flow.unknown_jumps), sorted(flow.unreachable)) == (unknown, unreachable)


@pytest.mark.parametrize(
    ("before", "kind"),
    [
        ([], "taken"),
        (["MOV R20, 0x220"], "call"),
        (["IMAD.MOV.U32 R20, RZ, RZ, 0x220", *["NOP"] * 31], "call"),
        (["MOV R20, 0x220", *["NOP"] * 32], "taken"),
        (["MOV R20, 0x210"], "taken"),
        (["IADD3 R20, R0, 0x220, RZ"], "taken"),
    ],
)
def test_a_guarded_call_of_an_address_is_a_jump_unless_a_return_address_was_just_set(before, kind):
    lines = [*["NOP"] * (33 - len(before)), *before, "@P0 CALL.REL.NOINC 0x230", "EXIT", RETURN]
    assert edges("\n".join(lines)) == {(0, 34, "fallthrough"), (0, 35, kind)}


@pytest.mark.parametrize("back", [0x20, 0x1030])
def test_a_return_address_counts_from_the_section_or_from_the_function(back):
    code = listing(f"MOV R20, {back:#x}\n@P0 CALL.REL.NOINC 0x1040\nEXIT\n{RETURN}")
    moved = dataclasses.replace(code, base=0x1010, addresses=range(0x1010, 0x1050, 16))
    assert control_flow.build(moved).calls == {0: 2}


def test_calls_are_stepped_over_and_no_code_falls_into_a_subroutine():
    flow = flow_of(
        f"NOP; NOP; CALL.REL.NOINC `(f); CALL.REL.NOINC 0x0; CALL.ABS.NOINC `(g); f:; @P0 EXIT; {RETURN}"
    )
    assert flow.blocks == [range(3), range(3, 5), range(5, 6), range(6, 7)]
    assert (flow.successors, flow.predecessors) == ([[1], [], [3], []], [[], [0], [], [2]])
    assert (flow.calls, flow.abi_calls, flow.jumps) == ({0: 2}, [3, 4], {})
    assert flow.routines == [("", 0, {0, 1}), ("f", 2, {2, 3})]
    assert flow != dataclasses.replace(flow)
    with pytest.raises(dataclasses.FrozenInstanceError):
        flow.padding = 0


def test_a_branch_to_the_next_row_is_one_edge():
    assert flow_of("@P0 BRA 0x10; EXIT").edges == [(0, 1, "taken")]


def test_each_block_knows_its_innermost_loop():
    source = "NOP; NOP; NOP; @P0 BRA 0x20; @P1 BRA 0x10; EXIT"
    flow = flow_of(source)
    assert [flow.block_at(row) for row in range(6)] == [0, 1, 2, 2, 3, 4]
    assert [flow.loop_depth(block) for block in range(5)] == [0, 1, 2, 1, 0]
    assert [flow.rows_of(each) for each in flow.loops] == [[1, 2, 3, 4], [2, 3]]
    assert [(a, b) for a, b, kind in flow.edges if kind == "back"] == [(2, 2), (3, 1)]


@pytest.mark.parametrize(
    ("sm", "address", "row"),
    [
        (61, 0x0, 0),
        (61, 0x10, 1),
        (61, 0x20, 3),
        (61, 0x28, 3),
        (61, 0x40, 6),
        (70, 0x20, None),
        (75, 0x20, None),
    ],
)
def test_before_sm_70_a_branch_may_name_a_control_word(sm, address, row):
    code = dataclasses.replace(listing("NOP\n" * 7, sm=sm), addresses=[8, 16, 24, 40, 48, 56, 72])
    assert control_flow.row_named(code, hex(address)) == row
