"""The model against cycles that were measured on an H100. benchmarks/gpu recorded them."""

import statistics

import pytest

from benchmarks.gpu import calibrate, errors
from sassview.analysis.timing import machine
from sassview.binary import gpus


@pytest.mark.parametrize(("name", "loops", "mean"), [("validation", 40, 0.045), ("held_out", 25, 0.062)])
def test_the_mean_error_on_loops_that_were_not_calibrated_on(name, loops, mean):
    cases = list(errors.cases(name))
    found = [each.error(each.estimated) for each in cases]
    assert len({each.name for each in cases}) >= loops
    assert statistics.mean(found) <= mean
    assert sum(error > 0.2 for error in found) <= 0.04 * len(found)
    assert statistics.mean(each.error(each.stall_counts) for each in cases) > 0.25


def test_the_table_is_what_the_recorded_calibration_gives():
    assert calibrate.table() == calibrate.TABLE.read_text()


@pytest.mark.parametrize("sm", [sm for sm in gpus.known() if sm >= 70])
def test_every_gpu_has_figures_that_name_their_source(sm):
    found = machine.of(sm)
    assert found.calibrated == (sm == 90)
    assert {each.source for each in found.figures.values()} <= machine._tables()["sources"].keys()
