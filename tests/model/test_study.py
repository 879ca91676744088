import gc
import weakref

from sassview.model.estimates import memory
from sassview.model.scenario import scenario, typed
from sassview.model.study import Study
from support.sass import analyse, study

STORE = "S2R R0, SR_TID.X\nIMAD R0, R0, 0x80, RZ\nSTS [R0], RZ\nEXIT"


def with_block(plain, threads):
    return plain.under(scenario.build(plain.analysis.section, typed.launch(block=threads)))


def test_studies_of_one_analysis_do_not_disturb_each_other():
    plain = study(STORE)
    eight, four = with_block(plain, 8), with_block(plain, 4)
    # Lanes that are 128 bytes apart all fall on one bank.
    assert [memory.of(each)[0].transactions for each in (eight, plain, four, eight)] == [8, 32, 4, 8]


def test_an_estimate_goes_with_its_study():
    plain = study(STORE)
    other = with_block(plain, 8)
    kept = weakref.ref(memory.of(other)[0])
    del other
    gc.collect()
    assert kept() is None


def test_other_assumptions_do_not_follow_the_addresses_again():
    plain = study(STORE)
    assert memory.of(plain)[0].access is memory.of(plain.assuming(warps=2))[0].access


def test_of_two_threads_that_compute_one_result_both_get_the_first():
    study, first = Study.of(analyse("EXIT")), object()
    for holder in (study, study.analysis):
        assert holder.remember("key", lambda h=holder: h.remember("key", lambda: first) and object()) is first
