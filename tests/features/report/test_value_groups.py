from dataclasses import replace

import numpy as np
import pytest

import sassview
from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.registers import values
from sassview.features.report import value_groups
from sassview.model.analysis import Analysis
from sassview.model.study import Study
from sassview.sass.listing import Location
from support import build, libraries
from support.cli import run
from support.sass import analyse

LOOP = """
    MOV R1, c[0x0][0x28]
    MOV R20, 0x7
    MOV R0, RZ
    CS2R R4, SRZ
    CS2R R6, SRZ
    LDC.64 R2, c[0x0][0x210]
.L_x_0:
    LDG.E.128 R8, desc[UR4][R2.64]
    LDS.64 R12, [RZ]
    LDS R14, [RZ]
    FMUL R15, R14, 2
    HMMA.16816.F32 R4, R8, R12, R4
    STS [RZ], R15
    STS [RZ], R14
    IADD3 R0, R0, 0x1, RZ
    ISETP.NE.AND P0, PT, R0, 0x9, PT
    @P0 BRA `(.L_x_0)
    STS.128 [R20], R4
    EXIT
"""


def test_each_sort_of_value_is_named():
    assert {each.label: each.lanes for each in value_groups.at(analyse(LOOP), 9)} == {
        "6 tile operands of the HMMA": [8, 9, 10, 11, 12, 13],
        "4 accumulators of the HMMA": [4, 5, 6, 7],
        "2 addresses": [2, 3],
        "1 loop counter": [0],
        "1 value from the shared load": [14],
        "1 result of FMUL": [15],
        "1 held through the loop": [20],
        "1 stack pointer": [1],
    }


def test_an_accumulator_is_one_group_while_it_is_scaled_between_products_of_two_lines():
    product = "HMMA.16816.F32 R4, R8, R12, R4"
    scaled = "\n".join(f"FMUL R{n}, R{n}, 2" for n in range(4, 8))
    plain = analyse(f"{product}\n{scaled}\n{product}\nSTS.128 [RZ], R4\nEXIT")
    lines = [(Location("k.cu", row + 1),) for row in range(len(plain.listing))]
    found = value_groups.at(Analysis(plain.section, replace(plain.listing, sources=lines)), 2)
    assert [each.lanes for each in found if "accumulator" in each.label] == [[4, 5, 6, 7]]


def test_a_last_touch_in_the_previous_iteration_is_marked():
    analysis = analyse(LOOP)
    wrapped = {
        each.bit: each.last.wrapped
        for each in values.live_registers(analysis.flow, analysis.life_ranges, 9)
        if each.last
    }
    assert (wrapped[0], wrapped[14], wrapped[8]) == (True, False, False)


def test_the_groups_of_real_peaks_hold_every_live_register_once():
    with sassview.open(libraries.library("nvjpeg")) as binary:
        for function in sorted(binary.functions(arch="90"), key=lambda each: -each.registers)[:4]:
            analysis = function.analyse()
            groups, row = value_groups.at(analysis, analysis.peak_rows[0]), analysis.peak_rows[0]
            live = [
                name for name in sassview.register_names(analysis.life_ranges.live(row)) if name[0] == "R"
            ]
            assert sorted(name for group in groups for name in group.registers) == sorted(live)
            assert len(groups) <= 20
            # A cause writes or reads the value that is live there, as the plain search finds it.
            _, causes = analysis.kinds.at(
                np.array([row]), analysis.lanes.cells[row : row + 1, : len(analysis.lanes.groups[0].lanes)]
            )
            for lane in (lane for group in groups if group.row is not None for lane in group.lanes):
                value = values.value_at(analysis.listing, analysis.flow, analysis.life_ranges, row, lane)
                assert causes[0, lane] in (*value.writes, *value.uses)


def test_report_has_the_groups_with_their_lines():
    peak = run(
        "report",
        build.nvcc("findings.cu", "-cubin", "-arch=sm_90", "-lineinfo"),
        "-f",
        "spill_in_loop_twin",
        "--json",
    ).json["peak"]
    assert sum(len(group["registers"]) for group in peak["groups"]) == peak["registers"]
    assert any(
        group["source"] and group["source"]["file"].endswith("findings.cu") for group in peak["groups"]
    )


@pytest.mark.parametrize(
    ("body", "purpose"),
    [
        ("SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R2", Purpose.SPIN),
        ("LDG.E R4, desc[UR4][R2.64]\nSTS [R0], R4", Purpose.COPY),
        ("SHFL.BFLY PT, R5, R4, 0x1, 0x1f\nFADD R4, R4, R5", Purpose.REDUCTION),
        ("HMMA.16816.F32 R4, R8, R12, R4", Purpose.TENSOR),
        ("FFMA R4, R4, R4, R5", Purpose.COMPUTE),
    ],
)
def test_a_loop_is_named_for_what_it_does(body, purpose):
    analysis = analyse(f"NOP\n.L_x_0:\n{body}\n@P0 BRA `(.L_x_0)\nEXIT")
    assert [each.purpose for each in analysis.loops.values()] == [purpose]
    assert (Study.of(analysis).main_loop is None) == (purpose is Purpose.SPIN)
