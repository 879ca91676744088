"""One failure, and the ways in which it is recorded."""

from typing import NamedTuple

DUMPS, HANGS = ("full", "light"), ("hang", "light_hang")
CRASH = *DUMPS, "memcheck"
LARGE = "light", "memcheck"  # for a launch whose memory would make a dump of gigabytes


class Case(NamedTuple):
    """A name that starts with `triton_` or `torch_` is of the set's Python program."""

    name: str
    cause: str | None  # None where no id fits, so that any would be wrong
    forms: tuple[str, ...]  # of DUMPS and HANGS, or a tool of compute-sanitizer

    @property
    def family(self) -> str:
        return next((each for each in ("triton", "torch") if self.name.startswith(f"{each}_")), "cuda")

    def file(self, form: str) -> str:
        return f"{self.name}.{form}.{'core' if form in DUMPS + HANGS else 'log'}"


def of(cause: str | None, forms: tuple[str, ...], names: str) -> list[Case]:
    return [Case(name, cause, forms) for name in names.split()]
