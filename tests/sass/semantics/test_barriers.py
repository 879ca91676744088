import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | BAR.SYNC.DEFER_BLOCKING 0x0 | __syncthreads()
90 | BAR.SYNC 0x1 | bar_sync(1)
90 | BAR.SYNC 0x0, 0x40 | bar_sync(0, threads=64)
90 | BAR.SYNC R1 | bar_sync(R1 & 15)
90 | BAR.ARV 0x0 | bar_arrive(0)
90 | BAR.ARV R1, 0x40 | bar_arrive(R1 & 15, threads=64)
90 | BAR.SYNC R1, R1 | bar_sync(R1 & 15, threads=((u32)R1 >> 4) & 0xfff)
90 | BAR.RED.POPC 0x0, P0 | __syncthreads_count(P0)
90 | BAR.RED.AND 0x0, !P0 | __syncthreads_and(!P0)
90 | BAR.RED.OR 0x2, P0 | bar_sync_or(2, test=P0)
90 | B2R.RESULT R0, P0 | R0 = barrier_result(); P0 = barrier_result()
90 | UCGABAR_ARV | cluster_arrive()
90 | LDGDEPBAR | cp_async_commit()
90 | ERRBAR | wait_for_errors()
100 | ACQSHMINIT | wait_for_shared_memory()
60 | MEMBAR.GL | fence_gl()
90 | MEMBAR.ALL.GPU | fence_all_gpu()
90 | MEMBAR.SYS | fence_sys()
90 | MEMBAR.SC.VC | fence_sc_vc()
90 | MEMBAR.SC.CTA | __threadfence_block()
90 | FENCE.VIEW.ASYNC | async_proxy_fence_generic()
60 | DEPBAR {0,5} | wait_for_scoreboards(SB0=0, SB5=0)
90 | DEPBAR.LE SB0, 0x3 | wait_for_scoreboards(SB0=3)
90 | DEPBAR.LE SB0, 0x3, {0}, {1} | wait_for_scoreboards(SB0=0, SB1=0)
90 | WARPGROUP.ARRIVE | wgmma_fence()
90 | SYNCS.CCTL.IV [R2] | invalidate_mbarrier(R2)
90 | SYNCS.EXCH.64 UR8, [UR4], UR6 | UR8.64 = mbarrier_init(&shared[UR4], state=UR6.64)
90 | SYNCS.PHASECHK.TRANS64 P0, [R2], R4 | P0 = mbarrier_test(&shared[R2], parity=bit(R4, 31))
90 | SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R2], RZ | P0 = mbarrier_test_suspends(&shared[R2], parity=false)
90 | SYNCS.ARRIVE.TRANS64 R0, [R2], R4 | R0.64 = mbarrier_arrive(&shared[R2], bytes=R4)
90 | SYNCS.ARRIVE.TRANS64.A1T0 RZ, [R2], RZ | mbarrier_arrive(&shared[R2])
90 | SYNCS.ARRIVE.TRANS64.ART0.OPTOUT RZ, [R2], R4 | mbarrier_arrive_drops(&shared[R2], arrivals=R4)
90 | SYNCS.ARRIVE.TRANS64.RED.A0TX RZ, [R2], R4 | mbarrier_arrive(&shared[R2], arrivals=0, bytes=-R4)
90 | ARRIVES.LDGSTSBAR.64 [R2] | mbarrier_arrive_after_copies(&shared[R2], bytes=0)
90 | ARRIVES.LDGSTSBAR.64.TRANSCNT [R2] | mbarrier_arrive_after_copies(&shared[R2], arrivals=0, bytes=-1)
90 | USETMAXREG.DEALLOC.CTAPOOL 0x28 | setmaxnreg_fewer(40)
90 | USETSHMSZ.FLUSH | set_shared_size()
"""
REFUSED = """
90 | BAR.SYNC | this number of operands
90 | BAR.SYNC 0x0, 0x40, 0x1 | this number of operands
90 | BAR.SYNC R2, R1 | this form
90 | BAR.RED.OR 0x0 | this number of operands
90 | B2R R0, P0 | this form
90 | FENCE.VIEW | this form
90 | FENCE.ASYNC | this form
90 | DEPBAR.LE SB0 | this form
90 | DEPBAR.LE SB6, 0x1 | this form
90 | DEPBAR {6} | the operand {6}
90 | WARPGROUP.DEPBAR gsb0, 0x1 | this form
90 | WARPGROUP.DEPBAR.LE gsb1, 0x1 | the operand gsb1
90 | SYNCS.EXCH.TRANS64 UR8, [UR4], UR6 | this form
90 | SYNCS.ARRIVE.64 R0, [R2], R4 | this form
90 | ARRIVES.LDGSTSBAR [R2] | this form
90 | ARRIVES.64 [R2] | this form
90 | USETMAXREG.DEALLOC 0x28 | this form
"""
ROLES = """
90 | SYNCS.EXCH UR8, [UR4], UR6 | UR4, UR6 | UR8
90 | SYNCS.ARRIVE.64 R0, [R2], R4 | R2, R4 | R0
90 | SYNCS.PHASECHK.TRANS64 P0, [R2], R4 | R2, R4 | P0
90 | SYNCS.CCTL.IV R2 | R2 | none
90 | USETMAXREG.DEALLOC.CTAPOOL UR4 | UR4 | none
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(("sm", "line", "reads", "writes"), rows(ROLES))
def test_reads_and_writes(sm, line, reads, writes):
    found = decode(line, int(sm))
    assert [registers.summary(each) or "none" for each in (found.reads, found.writes)] == [reads, writes]
    assert found.form().exact


def test_a_barrier_in_memory_is_eight_bytes_that_threads_share():
    [place] = decode("SYNCS.ARRIVE.TRANS64 R0, [R2], R4", 90).meaning.places
    assert (place.size, place.ordered) == (8, True)
