"""The terms of an address, held to the registers of a thread that the emulator has run up to it."""

from dataclasses import replace

import pytest

import sassview
from benchmarks.failures.recorded import FOLDER
from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role
from sassview.model.causes import derivation
from sassview.model.emulation.session import Session
from sassview.model.emulation.stepping import Stepper
from sassview.model.scenario.launch import Launch, Origin

OF_LOOPS_AND_DATA = Role.LOADED, Role.ADVANCE, Role.CHOICE, Role.UNKNOWN


@pytest.mark.parametrize("name", ["strided_gemm", "blur", "compact", "heat_steps", "prefetched_gemv"])
def test_an_address_of_parameters_and_indices_is_the_one_in_the_registers(name):
    function = sassview.open(FOLDER / "middle/code.cubin.xz").function(name)
    analysis, compared = function.analyse(), 0
    session = Session(
        function, Launch.of(Origin.TYPED, grid=(3, 2, 1), block=(16, 4, 1)), most_executed=20000
    )
    session.run(checks=False)
    (stepper := Stepper(session)).focus((1, 1, 0), (5, 2, 0))
    for _ in range(600):
        thread = stepper.position().snapshot
        thread = replace(thread, fault_row=thread.row, specials={"SR_CgaCtaId": 0})
        term = derivation.of(analysis).address(thread.row)
        chain = Chain(analysis.listing, analysis.flow, analysis.life_ranges, thread)
        if term and not term.of_role(*OF_LOOPS_AND_DATA) and not chain.skipped():
            assert Reading(thread).number(term) == chain.address(thread.row)[1], thread.row
            compared += 1
        if not stepper.step(1):
            break
    assert compared
