"""A job may be cancelled at any checkpoint, and the next one finds what it has left behind."""

from contextlib import suppress
from itertools import count

from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.code import Code
from sassview.toolchain import cancel
from support.sass import analyse

SUM = """
    MOV R2, RZ
    LDS R5, [0x4]
.L_x_0:
    LDS R3, [R5]
    FADD R4, R2, R3
    BAR.SYNC.DEFER_BLOCKING 0x0
    @P1 BRA `(.L_x_1)
    STS [0x8], R4
.L_x_1:
    FADD R2, R4, R3
    IADD3 R5, R5, 0x4, RZ
    @P0 BRA `(.L_x_0)
    STS [RZ], R2
    EXIT"""
NAMES = {Subject(Kind.VALUE, 0, 2): "total", Subject(Kind.VALUE, 1, 5): "place"}


def texts(code):
    return [code.line(row).text for row in range(len(code.analysis.listing))]


def test_the_lines_are_the_same_after_a_cancel_at_any_point():
    expected = texts(Code(analyse(SUM), NAMES))
    assert {"total", "place"} <= set(" ".join(expected).split())
    for last in count():
        code, checkpoints = Code(analyse(SUM), NAMES), count()

        def cancel_once(checkpoints=checkpoints, last=last):
            if next(checkpoints) == last:
                raise cancel.Cancelled

        with suppress(cancel.Cancelled), cancel.giving_way(cancel_once):
            texts(code)
            break
        assert texts(code) == expected, last
    assert last > 20
