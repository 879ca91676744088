import dataclasses
import itertools

import pytest

from sassview.analysis.flow import purposes
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.sass.listing import Location
from support.sass import analyse

LABELS = itertools.count()
LINES = {
    "load": "LDS R4, [R2]",
    "store": "STS [R2], R4",
    "tile": "UTMALDG.2D [UR8], [UR4]",
    "add": "FADD R5, R5, R4",
    "max": "FMNMX R5, R5, R4, !PT",
    "fma": "FFMA R5, R4, R4, R5",
    "shuffle": "SHFL.BFLY PT, R4, R5, 0x1, 0x1f",
    "redux": "REDUX.SUM UR6, R5",
    "mma": "HMMA.16816.F32 R12, R4, R8, R12",
    "step": "IADD3 R2, R2, 0x4, RZ",
    "wait": "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R2+URZ], RZ",
    "sleep": "NANOSLEEP 0x20",
    "swap": "ATOMS.CAS R4, [R2], R4, R5\nISETP.NE.AND P0, PT, R4, RZ, PT",
    "votes": "VOTE.ANY R0, PT, PT\nVOTEU.ANY UR4, UPT, PT",
    "rare": "CALL.ABS.NOINC `(__internal_trig_reduction_slowpathd)",
    "scale": "FMUL R4, R4, R6",
    "hash": "IMAD R4, R4, 0x21, R6",
    "pack": "PRMT R4, R4, 0x5410, R6",
    "follow": "IMAD R2, R4, 0x4, R6",
    "across": "LDGMC.E.MIN.BF16x8.STRONG.SYS R4, [R2.64]",
    "again": "@!P0 BRA 0x0",
}


def analysed(words):
    """Brackets are a loop, and `add*3` is three of them."""
    lines, open_ = [], []
    for word in words.replace("(", "( ").replace(")", " )").split():
        name, _, count = word.partition("*")
        if word == "(":
            open_.append(f".L_x_{next(LABELS)}")
            lines.append(f"{open_[-1]}:")
        else:
            lines += [f"@P0 BRA `({open_.pop()})"] if word == ")" else [LINES[name]] * int(count or 1)
    return analyse("\n".join([*lines, "EXIT"]))


@pytest.mark.parametrize(
    ("words", "nouns"),
    [
        ("(step)", "compute"),
        ("(step load)", "compute"),
        ("(step load store)", "copy"),
        ("(step load*8 scale store)", "compute"),
        ("(step load hash store)", "compute"),
        ("(step load pack store)", "copy"),
        ("(load follow load store)", "copy"),
        ("(step across*9 store*9)", "reduction"),
        ("(tile)", "copy"),
        ("(step load*7 store fma*2)", "copy"),
        ("(step load*6 store fma*2)", "compute"),
        ("(step load*11 store fma*3)", "copy"),
        ("(step load*10 store fma*3)", "compute"),
        ("(step load add)", "reduction"),
        ("(step load max)", "reduction"),
        ("(step add)", "compute"),
        ("(step load store add)", "compute"),
        ("(step load add*3 fma*2)", "reduction"),
        ("(step load add*3 fma*3)", "compute"),
        ("(step load add fma*2)", "compute"),
        ("(shuffle)", "compute"),
        ("(shuffle add)", "reduction"),
        ("(shuffle add*3 fma*9)", "reduction"),
        ("(shuffle add*3 fma*10)", "compute"),
        ("(redux*3 fma*12)", "reduction"),
        ("(redux*3 fma*13)", "compute"),
        ("(redux shuffle add fma*7)", "reduction"),
        ("(redux shuffle add fma*8)", "compute"),
        ("(mma)", "tensor"),
        ("(mma (step))", "tensor compute"),
        ("(mma (mma))", "outer tensor"),
        ("(mma (step (mma)))", "outer outer tensor"),
        ("(step (step) (wait))", "outer compute barrier"),
        ("(step fma (swap))", "compute retry"),
        ("(step (swap))", "compute retry"),
        ("(step fma (wait))", "compute barrier"),
        ("(step (wait))", "wait barrier"),
        ("(step (wait) (wait))", "wait barrier barrier"),
        ("(load (sleep))", "wait wait"),
        ("(sleep (step))", "outer compute"),
        ("(votes)", "wait"),
        ("(step (votes))", "compute wait"),
        ("(rare)", "slow"),
        ("(step (rare))", "compute slow"),
    ],
)
def test_a_loop_is_named_for_what_it_mostly_does(words, nouns):
    assert [each.noun.split()[0] for each in analysed(words).loops.values()] == nouns.split()


def test_a_loop_has_its_first_row_its_own_rows_and_its_polls():
    found = analysed("(wait again step fma (wait) (swap) (rare))").loops.values()
    assert [
        (each.row, each.own_rows, each.polls, each.on_barrier, each.works, each.noun) for each in found
    ] == [
        (0, 5, {0}, True, True, "compute loop"),
        (4, 2, {4}, True, False, "barrier spin"),
        (6, 3, {6}, False, True, "retry loop"),
        (9, 2, set(), False, False, "slow path loop"),
    ]


@pytest.mark.parametrize(("without", "line"), [((), 4), ((4,), 2), ((2, 4), None)])
def test_a_loop_has_the_line_of_its_last_branch_back(without, line):
    found = analyse("NOP\nNOP\n@P0 BRA 0x10\nNOP\n@P1 BRA 0x10\nEXIT")
    sources = [() if row in without else (Location("a.cu", row),) for row in range(6)]
    [named] = purposes.name_loops(dataclasses.replace(found.listing, sources=sources), found.flow).values()
    assert named.line == (line and Location("a.cu", line))


def named(rows, depth=1, purpose=Purpose.COMPUTE):
    return NamedLoop(Loop(0, frozenset(), depth, None), 0, purpose, None, rows)


@pytest.mark.parametrize(
    ("main", "other"),
    [
        (named(1, purpose=Purpose.TENSOR), named(999)),
        (named(1), named(999, purpose=Purpose.RETRY)),
        (named(81), named(10, 2)),
        (named(10, 2), named(79)),
        (named(10, 3), named(79, 2)),
        (named(11, 3), named(10, 4)),
        (named(41, purpose=Purpose.OUTER), named(10)),
        (named(10), named(39, purpose=Purpose.OUTER)),
        (named(11, purpose=Purpose.REDUCTION), named(10)),
        (named(11), named(10, purpose=Purpose.COPY)),
    ],
)
def test_the_main_loop_is_guessed_unless_samples_tell(main, other):
    loops = {each.loop: each for each in (other, named(9999, purpose=Purpose.SPIN), main)}
    assert purposes.by_work(loops) == purposes.by_work(loops, {other.loop: 0}) == [main, other]
    assert purposes.by_work(loops, {other.loop: 1}) == [other, main]
    assert purposes.by_work(loops, {main.loop: 0}) == [main, other]
    assert not main.on_barrier
