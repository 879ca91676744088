import numpy as np
import pytest

from sassview.model.overlays import registry
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Adding, Limits, Overlay, Place, Unknown
from sassview.model.overlays.spill import SPILL
from sassview.model.overlays.stall import STALL
from sassview.model.overlays.values import measured
from support.sass import study

FIVE_ROWS = "NOP\nNOP\nNOP\nNOP\nEXIT"
LOST = Unknown("it was lost")


def overlay(cells, **fields):
    fields = {"measure": lambda code: cells, "explain": lambda code, row: f"row {row}"} | fields
    return Overlay(name="cost", title="Cost", unit="coin", **fields)


def values(cells, **fields):
    return measured(overlay(cells, **fields), study(FIVE_ROWS))


@pytest.mark.parametrize(
    ("rows", "summed", "most"),
    [
        (range(2), "1,203", "1,200"),
        ([0, 2], "3", "3"),
        ([2], "", ""),
        ([2, 3], "?", "?"),
        ([4], "0", "0"),
        (range(5), "≥1,203", "≥1,200"),
        ([], "", ""),
    ],
)
def test_a_total_never_counts_unknown_as_zero(rows, summed, most):
    for adding, expected in ((Adding.SUM, summed), (Adding.MAXIMUM, most)):
        found = values([3, 1200, None, LOST, 0], adding=adding)
        assert found.text(found.total(rows)) == expected


def test_sums_are_coloured_against_the_largest_sum():
    found = values([1, 1, 2, 4, None])
    assert found.scale([found.total(rows) for rows in ([0, 1], [0, 1, 2, 3], [4])]) == (
        [0.25, 1, 0],
        "8 coins",
    )


def test_a_maximum_is_coloured_by_the_row_nearest_its_limit():
    limits = Limits([200, 40, 40, 40, 0], "the budget")
    found = values([100, 30, 10, 50, 0], adding=Adding.MAXIMUM, limits=lambda code: limits)
    total = found.total(range(3))
    assert found.heat.tolist() == [0.5, 0.75, 0.25, 1, 0]
    assert (found.text(total), found.badge(total), found.scale([total])) == (
        "100",
        "30/40",
        ([0.75], "the budget"),
    )


def test_values_that_do_not_add_up_keep_all_64_bits_and_get_no_totals(monkeypatch):
    found = values([2**64 - 1] * 5, adding=Adding.NONE, format="{:x}".format)
    monkeypatch.setattr(registry, "OVERLAYS", (found.overlay,))
    assert (found.overlay.text(found.cells[0]), found.characters) == ("f" * 16, 16)
    assert {place for place in Place if registry.shown(place, ["cost"])} == {
        Place.LISTING,
        Place.TAG,
        Place.INSPECTOR,
        Place.TEXT,
    }
    with pytest.raises(ValueError, match="does not add up"):
        found.total([0])


def test_an_overlay_is_measured_once_for_each_analysis():
    calls = []
    counted = overlay(None, measure=lambda code: calls.append(code) or [1] * 5)
    first, second = study(FIVE_ROWS), study(FIVE_ROWS)
    for code in (first, second, first):
        measured(counted, code)
        counted.cells(code)
    assert calls == [first, second]


def test_a_row_is_explained_or_its_reason_given():
    cost, code = overlay([1, None, LOST, 1, 1]), study(FIVE_ROWS)
    assert [cost.sentence(code, row) for row in range(3)] == ["row 0", "", "unknown: it was lost"]


def test_too_few_values_are_refused():
    with pytest.raises(ValueError, match="2 values for 5 rows"):
        values([1, 2])


def test_names_are_distinct_and_leave_room_for_other_columns_and_tints():
    names = [each.name for each in registry.OVERLAYS]
    assert len(set(names) - {"encoding", "control", "pressure", "depth", "none", "instr"}) == len(names)


def test_live_registers_are_measured_against_the_budget_of_their_role():
    code = study("USETMAXREG.DEALLOC.CTAPOOL 0x18\nMOV R2, 0x1\nMOV R3, 0x1\nSTS [R2], R3\nEXIT")
    assert LIVE.cells(code)[1:4] == [1, 2, 2]
    assert measured(LIVE, code).heat[3] == 2 / 24


def test_stalls_are_unknown_without_encodings():
    assert STALL.cells(study("NOP\nEXIT", controls={0: {"stall": 7}})) == [7, 1]
    assert "lacks some or all encodings" in STALL.sentence(study("NOP\nEXIT"), 0)


def test_spills_are_unknown_in_code_that_does_not_mark_them():
    source = "STL [R1], R2{0}\nLDL R2, [R1]{0}\nEXIT"
    assert SPILL.cells(study(source.format(' (*"SpillRefill"*)'))) == [1, 1, None]
    assert [SPILL.text(cell) for cell in SPILL.cells(study(source.format("")))] == ["?", "?", ""]


def test_a_curve_has_a_gap_where_values_are_unknown():
    curve = values([2, 6, LOST, None, 1]).profile(np.array([0, 2, 3, 4]))
    np.testing.assert_equal(curve, [1, np.nan, 0, 0.25])
