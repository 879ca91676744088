import pytest

from sassview.analysis.dataflow import arguments
from support.sass import analyse

CALL = "CALL.ABS.NOINC `(other)"
EDGE = "@P0 EXIT"


def sets(*numbers):
    return "; ".join(f"MOV R{each}, 0x1" for each in numbers)


def reads(*numbers):
    return "; ".join(f"STS [RZ], R{each}" for each in numbers)


def call(*parts, **options):
    """The variables, and the row of the call that has a star, or else of the last one."""
    lines = [*"; ".join(filter(None, parts)).split("; "), "EXIT"]
    row = max(("*" in each, at) for at, each in enumerate(lines) if "CALL" in each)[1]
    return analyse("\n".join(lines).replace("*", ""), **options).dataflow, row


@pytest.mark.parametrize("between", ["", "NOP", EDGE])
@pytest.mark.parametrize(
    ("prepared", "taken"),
    [
        ((), 0),
        ((4,), 1),
        ((4, 5, 6), 3),
        ((4, 6, 7), 3),
        ((4, 7), 1),
        ((4, 5, 7), 2),
        ((4, 5, 6, 8, 9), 5),
        ((4, 5, 6, 9), 3),
        ((4, 5, 6, 7, 9), 4),
        ((4, 6, 8, 10, 12, 14, 16), 6),
        ((4, 5, 6, 7, 8, 9, 10, 11, 13), 8),
    ],
)
def test_arguments_go_on_from_r4_with_gaps_only_before_an_even_register(prepared, taken, between):
    assert arguments.of_call(*call(sets(*prepared), between, CALL)) == [(each,) for each in prepared[:taken]]


@pytest.mark.parametrize("last", [5, 6, 7])
@pytest.mark.parametrize(
    ("history", "is_argument"),
    [
        ("{read}; {set}", True),
        ("{set}; {read}; {set}", True),
        ("{set}; {read}", False),
        ("{set}; {set}; {read}", False),
        ("{set}; {read}; {read}", False),
        ("{set}; {read}; " + EDGE, False),
        ("{set}; MOV R0, R{last}; " + EDGE, False),
        ("{set}; IABS R3, R{last}", False),
        ("{set}; " + EDGE + "; {read}", False),
        ("{set}; {read}; " + EDGE + "; {set}", True),
    ],
)
def test_a_value_that_another_row_has_read_is_no_argument(history, is_argument, last):
    history = history.format(set=sets(last), read=reads(last), last=last)
    found = arguments.of_call(*call(sets(*range(4, last)), history, CALL))
    assert found == [(each,) for each in range(4, last + is_argument)]


def test_what_an_earlier_call_left_is_no_argument():
    assert arguments.of_call(*call(CALL, EDGE, sets(4), CALL)) == [(4,)]


def test_the_pointer_of_an_indirect_call_is_no_argument():
    assert arguments.of_call(*call(sets(4, 5, 6, 7), "CALL.ABS.NOINC R6")) == [(4,), (5,)]


def test_a_signature_gives_the_arguments():
    assert arguments.of_call(*call(sets(4), "CALL.ABS.NOINC `(vprintf)")) == [(4, 5), (6, 7)]


@pytest.mark.parametrize(
    ("parts", "kernel", "expected"),
    [
        ((CALL,), False, True),
        ((sets(4), CALL), False, True),
        ((sets(4, 5), CALL), False, True),
        ((sets(4, 5, 6), CALL), False, True),
        ((sets(*range(4, 15)), CALL), False, True),
        ((sets(*range(4, 16)), CALL, reads(16)), False, False),
        ((sets(4, 5), reads(5), CALL), False, False),
        ((sets(4, 5, 6), reads(6), CALL), False, False),
        ((sets(4, 5, 6, 7), reads(7), CALL), False, False),
        ((sets(4), CALL), True, False),
        ((sets(4), "@P0 BRA `(.L_x_0)", sets(5), reads(5), ".L_x_0:", CALL), True, False),
        (("CALL.ABS.NOINC `(free)", reads(6)), False, False),
    ],
)
def test_a_function_may_pass_on_the_next_register_as_it_came(parts, kernel, expected):
    variables, _ = call(*parts, kernel=kernel)
    assert arguments.may_have_more(variables, variables.flow.abi_calls[0]) == expected


@pytest.mark.parametrize(
    ("callee", "later", "expected"),
    [
        ("other", "", []),
        ("other", reads(4), [4]),
        ("other", reads(4, 5, 6), [4, 5, 6]),
        ("other", reads(4, 16, 3), [4]),
        ("other", CALL, [4]),
        ("other", f"{reads(5, 7)}; {CALL}", [4, 5]),
        ("malloc", reads(4, 5, 6), [4, 5]),
        ("malloc", reads(5), [5]),
        ("malloc", reads(4), [4]),
        ("malloc", reads(0), []),
        ("free", reads(4), []),
    ],
)
def test_results_are_the_registers_that_the_function_itself_goes_on_to_read(callee, later, expected):
    found = call(sets(4, 5, 6), reads(6), f"*CALL.ABS.NOINC `({callee})", later)
    assert arguments.results(*found) == expected
