"""Joins the texts of expressions as C does, with brackets where precedence needs them."""

from collections.abc import Iterable
from typing import NamedTuple

from sassview.sass.semantics.literals import type_text
from sassview.sass.semantics.types import Type

# C's levels of precedence, from the loosest.
CHOICE, EITHER, BOTH, BITS, ORDER, SHIFT, SUM, PRODUCT, UNARY, ATOM = range(10)


class Text(NamedTuple):
    """An expression, and how tightly its outermost operator binds."""

    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def call(name: str, args: Iterable[Text], options: Iterable[str] = ()) -> Text:
    return Text(f"{'_'.join((name, *options))}({', '.join(each.text for each in args)})")


def infix(sign: str, level: int, first: Text, *others: Text) -> Text:
    """Operators on bits get brackets around any other, since few readers know their precedence."""
    least = UNARY if level in (BITS, SHIFT) else BITS if level == EITHER else level
    same = first.level == level and sign in ("|", "^", "&", "||") and _only_operator(first.text, sign)
    parts = [
        first.text if same else first.within(least),
        *(each.within(max(least, level + 1)) for each in others),
    ]
    return Text(f" {sign} ".join(parts), level)


def _only_operator(text: str, sign: str) -> bool:
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if not depth and character in "|^&" and text[at - 1 : at] == " " and character != sign[0]:
            return False
    return True


def cast(kind: Type, value: Text) -> Text:
    return Text(f"({type_text(kind)}){value.within(UNARY)}", UNARY)


def negation(value: Text) -> Text:
    if value.level == UNARY and value.text[0] == "!":
        return Text(value.text[1:], UNARY)
    return Text(f"!{value.within(UNARY)}", UNARY)


def choice(test: Text, a: Text, b: Text) -> Text:
    return Text(f"{test.within(EITHER)} ? {a.within(EITHER)} : {b.within(CHOICE)}", CHOICE)


def braces(parts: Iterable[Text]) -> Text:
    """The lowest comes first."""
    return Text("{" + ", ".join(each.text for each in parts) + "}")


def signed_sum(terms: Iterable[tuple[bool, Text]]) -> Text:
    """Of terms, each with whether it is subtracted."""
    (minus, first), *others = terms
    if not others and not minus:
        return first
    text = f"-{first.within(PRODUCT)}" if minus else first.within(SUM)
    text += "".join(f" {'-' if each else '+'} {term.within(PRODUCT)}" for each, term in others)
    return Text(text, SUM if others else min(UNARY, max(PRODUCT, first.level)))
