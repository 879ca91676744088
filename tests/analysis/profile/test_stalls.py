"""What a reason means, by its waiter and its producer."""

import pytest

from sassview.analysis.profile import stalls
from sassview.analysis.profile.stalls import Stall
from sassview.sass.instruction import decode


@pytest.mark.parametrize(
    ("reason", "waiter", "producer", "expected"),
    [
        ("short_scoreboard", "NOP", "ATOMS", Stall.SHARED),
        ("short_scoreboard", "NOP", "DADD", Stall.DOUBLE),
        ("short_scoreboard", "NOP", "I2F.F64", Stall.DOUBLE),
        ("short_scoreboard", "NOP", "I2F.S64", Stall.FUNCTION),
        ("short_scoreboard", "NOP", "S2R", Stall.SPECIAL_REGISTER),
        ("short_scoreboard", "NOP", "FADD", Stall.VARIABLE),
        ("long_scoreboard", "NOP", "ATOMG.E.ADD.F64", Stall.ATOMIC),
        ("long_scoreboard", "NOP", "ATOM.E.ADD", Stall.ATOMIC),
        ("long_scoreboard", "NOP", None, Stall.LOAD),
        ("long_scoreboard", "WARPGROUP.DEPBAR.LE", None, Stall.LOAD),
        ("barrier", "WARPGROUP.DEPBAR.LE", None, Stall.WGMMA),
        ("gmma", "WARPGROUP.ARRIVE", None, Stall.WARPGROUP),
        ("sleeping", "NOP", "NANOSLEEP", Stall.SLEEP),
        ("sleeping", "NOP", "NANOSLEEP.SYNCS", Stall.MBARRIER),
        ("sleeping", "NOP", None, Stall.YIELD),
        ("wait", "UCGABAR_WAIT", "UCGABAR_ARV", Stall.FIXED),
        ("barrier", "NOP", "UCGABAR_WAIT", Stall.CLUSTER),
        ("barrier", "UCGABAR_WAIT", "BAR.SYNC", Stall.BLOCK),
        ("math_pipe_throttle", "DADD", None, Stall.DOUBLE_PIPE),
        ("tex_throttle", "F2I.S64", None, Stall.DOUBLE_PIPE),
        ("tex_throttle", "F2I", None, Stall.UNIT_QUEUE),
        ("tex_throttle", "LDG.E.64", None, Stall.UNIT_QUEUE),
        ("tex_throttle", "HMMA.16816.F32", None, Stall.TENSOR_PIPE),
        ("tex_throttle", "BMMA.88128", None, Stall.TENSOR_PIPE),
        ("tex_throttle", "TEX", None, Stall.TEXTURE_QUEUE),
        ("mio_throttle", "LDG.E", None, Stall.COMMON_QUEUE),
    ],
)
def test_meaning(reason, waiter, producer, expected):
    assert stalls.of(reason, decode(waiter, 90), producer and decode(producer, 90)) is expected
