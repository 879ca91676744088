import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
70 | BRA 0x120 | goto 0x120
90 | BRA !P1, `(f) | if (!P1) goto f
90 | BRA.DIV `(f) | if (diverged(-1)) goto f
90 | BRA.DIV P0, ~UR4, `(f) | if (P0 && diverged(~UR4)) goto f
90 | @P0 BRA.U `(f) | if (P0) goto f
90 | @P0 BRA.U.ANY P1, `(f) | if (__any(P0 && P1)) goto f
90 | BRX RZ 0x40 | goto next_address + 64
90 | BRXU UR4 | goto UR4.64 + next_address
90 | JMX R4 | goto R4.64
70 | RET.REL.NODEC R20 `(f) | return to R20.64 + f
90 | RET.REL.NODEC R20 0x10 | return to R20.64 + 0x10
90 | CALL.REL.NOINC P0, `(f) | if (P0) call f
90 | KILL | exit
90 | BSSY B0, `(f) | B0 = expect_rejoin(f)
100 | BSSY.RECONVERGENT P0, B15, `(f) | B15 = expect_rejoin(f, when=P0)
90 | BSYNC B1 | rejoin(B1)
90 | BREAK !P0, B1 | B1 = leave_rejoin(B1, when=!P0)
90 | BMOV.32 B1, R2 | B1 = R2
90 | BMOV.32 R2, B1 | R2 = B1
90 | BMOV.32.CLEAR RZ, B1 | B1 = 0
90 | BMOV.32.CLEAR B0, B1 | B0 = B1; B1 = 0
90 | WARPSYNC.ALL | __syncwarp()
90 | WARPSYNC 0xffff | __syncwarp(65535)
90 | WARPSYNC.EXCLUSIVE P0, R2 | __syncwarp_exclusive(R2, when=P0)
90 | WARPSYNC.COLLECTIVE R2, `(f) | __syncwarp_exclusive(R2, until=f)
90 | WARPSYNC.COLLECTIVE.ALL `(f) | __syncwarp_exclusive(until=f)
90 | NANOSLEEP.WARP P0, R2 | nanosleep(R2, P0)
60 | NOP | nop()
"""
REFUSED = """
90 | BRA UR4, `(f) | this number of operands
90 | BRA.DIV | this number of operands
90 | BRA.DIV UR4, UR5, `(f) | this number of operands
90 | BRA.ANY `(f) | the modifier .ANY
90 | BPT.TRAP R0 | the operand R0
90 | BSYNC B16 | the operand B16
90 | BSYNC CC | the operand CC
90 | BMOV R2, B1 | this form
90 | BMOV.32.CLEAR B1, R2 | the modifier .CLEAR
90 | WARPSYNC.ALL R2 | this number of operands
"""
ROLES = """
90 | BSSY B1, `(f) | none | B1
90 | BSYNC B1 | B1 | none
90 | BREAK B1 | B1 | B1
90 | BMOV.32 B1, R2 | R2 | B1
90 | BMOV.32 B1, B2 | B2 | B1
90 | BMOV.32 RZ, B1 | B1 | none
90 | BMOV.32.CLEAR R2, B1 | B1 | R2, B1
90 | BMOV.32.CLEAR UR2, B1 | B1 | UR2, B1
90 | BMOV.32.CLEAR RZ, B1 | none | B1
90 | BMOV.64 ATEXIT_PC, R2 | R2–R3 | none
70 | JMX R4 | R4–R5 | none
62 | JMX R4 | R4 | none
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
