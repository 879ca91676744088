"""Prints the estimate of a launch."""

from typing import TYPE_CHECKING

from sassview.cli import console

if TYPE_CHECKING:
    from sassview.model.estimate import Estimate


def print_estimate(found: "Estimate", headline: str) -> None:
    from sassview.model.launch import words

    console.print_wrapped(headline, "The launch: ")
    if timed := found.timed:
        console.print_wrapped(words.figures(timed), "  ")
        console.print_wrapped(words.busy(timed), "  Busy: ")
        console.print_wrapped(" ".join(found.assumptions), "  Assumed: ")
