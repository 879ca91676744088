import pytest

from sassview.sass.semantics.syntax import (
    ATOM,
    BITS,
    BOTH,
    CHOICE,
    EITHER,
    ORDER,
    PRODUCT,
    SHIFT,
    SUM,
    UNARY,
    Text,
    choice,
    infix,
    negation,
    signed_sum,
)

LEVELS = {"?": CHOICE, "||": EITHER, "&&": BOTH, "|": BITS, "&": BITS, "^": BITS, "<": ORDER}
LEVELS |= {"<<": SHIFT, "+": SUM, "*": PRODUCT}
C = Text("c")


def pair(sign):
    return Text(f"a {sign} b", LEVELS[sign])


@pytest.mark.parametrize(
    ("outer", "bare_on_left", "bare_on_right"),
    [
        ("||", "|| | & ^ < << + *", "| & ^ < << + *"),
        ("&&", "&& | & ^ < << + *", "| & ^ < << + *"),
        ("|", "|", ""),
        ("&", "&", ""),
        ("^", "^", ""),
        ("<", "< << + *", "<< + *"),
        ("<<", "", ""),
        ("+", "+ *", "*"),
        ("*", "*", ""),
    ],
)
def test_brackets_go_where_c_or_a_reader_needs_them(outer, bare_on_left, bare_on_right):
    left = [each for each in LEVELS if "(" not in infix(outer, LEVELS[outer], pair(each), C).text]
    right = [each for each in LEVELS if "(" not in infix(outer, LEVELS[outer], C, pair(each)).text]
    assert (left, right) == (bare_on_left.split(), bare_on_right.split())


@pytest.mark.parametrize(
    ("first", "is_bare"),
    [
        ("(a & b) | d", True),
        ("x[a ^ b] | {f(a & b), (b & a)}", True),
        ("a | f(b)&d", True),
        ("(a | b) & d", False),
        ("f((a), b) ^ d", False),
        ("ab & d", False),
    ],
)
def test_only_operators_outside_brackets_break_a_chain(first, is_bare):
    assert infix("|", BITS, Text(first, BITS), C) == Text(
        f"{first} | c" if is_bare else f"({first}) | c", BITS
    )


@pytest.mark.parametrize(
    ("value", "expected"),
    [(C, "!c"), (Text("!c", UNARY), "c"), (Text("~c", UNARY), "!~c"), (Text("!a && b", BOTH), "!(!a && b)")],
)
def test_two_negations_cancel(value, expected):
    assert negation(value) == Text(expected, UNARY)


def test_choices_chain_only_in_their_last_place():
    assert choice(*[pair("?")] * 3).text == "(a ? b) ? (a ? b) : a ? b"


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([(False, C)], Text("c", ATOM)),
        ([(True, C)], Text("-c", UNARY)),
        ([(True, pair("*"))], Text("-a * b", PRODUCT)),
        ([(False, pair("+")), (True, pair("+"))], Text("a + b - (a + b)", SUM)),
        ([(True, pair("+")), (False, pair("*"))], Text("-(a + b) + a * b", SUM)),
    ],
)
def test_sums(terms, expected):
    assert signed_sum(terms) == expected
