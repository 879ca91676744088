"""A short, repeatable share of what run.py does at length."""

import random

import pytest

from support import fuzzing

EXTREMES = (b"\0" * 8, b"\xff" * 8, b"\xff\xff\xff\x7f", b"\x01", b"\n", b"99999", b"-")


def mutated(data: bytes, chance: random.Random) -> bytes:
    result = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        # Headers and tables lie near either end.
        at = chance.choice([chance.randrange(len(data)), chance.randrange(-2000, 130)]) % len(data)
        other = chance.randrange(len(data))
        patch = chance.choice([chance.randbytes(1), chance.choice(EXTREMES), data[other : other + 40]])
        result[at : at + chance.choice([len(patch)] * 6 + [0, len(data)])] = patch
    return bytes(result)


@pytest.mark.parametrize(("target", "rounds"), [("container", 800), ("cubin", 2000), ("text", 500)])
def test_only_our_own_errors_escape(target, rounds):
    feed, make_seeds = fuzzing.TARGETS[target]
    seeds, chance = [seed for seed in make_seeds() if seed], random.Random(1)
    for _ in range(rounds):
        feed(mutated(chance.choice(seeds), chance))


@pytest.mark.parametrize(
    "line", ['BRX R2 (*"BRANCH_TARGETS 0xL"*)', "BRA `(0xL)", "USETMAXREG.DEALLOC 0xL", "@P0 CALL.ABS R2"]
)
def test_an_operand_that_is_no_number(line):
    fuzzing.feed_text(f" /*0000*/ {line} ;\n /*0010*/ EXIT ;".encode())
