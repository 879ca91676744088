"""The calling convention, register by register."""

import pytest

from sassview.analysis.registers import abi
from sassview.sass.instruction import decode
from sassview.sass.registers import BIT_OF, summary


def mask(names):
    return sum(1 << BIT_OF[name] for name in names.split())


def test_scratch_registers():
    upper = ", ".join(f"R{first}–R{first + 3}" for first in range(32, 255, 8))
    assert summary(abi.SCRATCH) == f"R0, R3–R15, {upper}, P0–P6, UP0–UP6, UR4–UR35"


@pytest.mark.parametrize(
    ("name", "words", "result"),
    [
        ("vprintf", [2, 2], 1),
        ("__assertfail", [2, 2, 1, 2, 2], 0),
        ("malloc", [2], 2),
        ("free", [2], 0),
        ("__cuda_sm20_div_s64", [2, 2], 2),
        ("__cuda_sm20_rem_u64", [2, 2], 2),
    ],
)
def test_arguments_start_at_r4_and_a_pair_at_an_even_register(name, words, result):
    arguments = tuple(tuple(range(4 + 2 * at, 4 + 2 * at + count)) for at, count in enumerate(words))
    assert abi.signature(decode(f"CALL.ABS.NOINC `({name})", 90)) == (arguments, (4, 5)[:result])


@pytest.mark.parametrize(
    ("target", "sm", "reads"),
    [
        ("`(free)", 69, "R0–R1, R4–R5"),
        ("`(free)", 70, "R0–R1, R4–R5, R20–R21"),
        ("`(other)", 90, "R0–R1, R4–R15, R20–R21"),
        ("R2", 90, "R0–R1, R4–R15, R20–R21"),
    ],
)
def test_what_a_call_reads(target, sm, reads):
    assert summary(abi.call_reads(decode(f"CALL.ABS.NOINC {target}", sm), sm)) == reads


@pytest.mark.parametrize(
    ("mentioned", "written", "live"),
    [
        ("R0 R1 R4 R17 P0", "R0, R4–R15, P0", "R1–R2, R4, R16–R17"),
        ("R2 UR3 UR35 UR36", "R4–R15, UR35", "R1–R2, UR36"),
        ("R32 R38", "R4–R15", "R1–R2, R16–R31, R36–R38"),
        ("R32 R39", "R4–R15, R32", "R1–R2, R16–R31, R36–R39"),
        ("R35 R40 R43", "R4–R15, R35", "R1–R2, R16–R31, R36–R39"),
    ],
)
def test_what_a_call_writes_and_a_return_keeps(mentioned, written, live):
    assert summary(abi.call_writes(mask(mentioned))) == written
    assert summary(abi.live_at_return(mask(mentioned))) == live
