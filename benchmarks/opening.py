"""From the start of the program to the giant function with every panel filled."""

import shutil
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import harness, inputs
from benchmarks.harness import Row

_PEER = "`nvdisasm -c -lrm narrow`"


def run(arguments: list[str]) -> float:
    from sassview.cli import main

    sys.argv[1:] = arguments
    try:
        main.main()
    except SystemExit as end:
        if end.code:
            raise
    return harness.own_megabytes()


def _open(arguments: list[str], picture: Path) -> harness.Usage:
    start = time.time()
    megabytes = harness.probe(run, ["open", *arguments, "--screenshot", picture])
    return harness.Usage(picture.stat().st_mtime - start, megabytes)


def _twice(arguments: list[str]) -> list[float]:
    with harness.new_user() as scratch:
        first, again = (_open(arguments, scratch / "window.png") for _ in range(2))
    return [first.seconds, again.seconds, first.megabytes]


def _just_built(giant: inputs.Subject) -> list[float]:
    """A new file may still change within one tick of its clock, so it is known by its hash."""
    with harness.new_user() as scratch:
        return [_open(giant.arguments(str(shutil.copy(giant.cubin, scratch))), scratch / "w.png").seconds]


def rows() -> Iterator[Row]:
    giant = inputs.subject("giant")
    (seconds, megabytes), [fresh], *ours = harness.alternating(
        partial(harness.timed, *giant.disassembly("-c", "-lrm", "narrow")),
        partial(_just_built, giant),
        *(partial(_twice, giant.arguments(each)) for each in (giant.cubin, giant.library)),
    )
    for source, (first, again, memory) in zip(("cubin", "library"), ours, strict=True):
        work = f"giant function of {giant.instructions:,} instructions from its {source}"
        yield Row(f"{work}, empty cache", first, _PEER, seconds, 0.55)
        yield Row(f"{work}, again", again, _PEER, seconds, 0.2)
        yield Row(f"{work}, peak memory", memory, _PEER, megabytes, 1, unit="MB")
    yield Row("from a cubin that was written a moment before", fresh, _PEER, seconds, 0.55)
    with harness.new_user() as scratch:
        window = *harness.SASSVIEW, "open", *giant.arguments(giant.cubin), "--screenshot", scratch / "w.png"
        [memory], [megabytes] = harness.alternating(
            *(
                partial(harness.megabytes_in_all, *each)
                for each in (window, giant.disassembly("-c", "-lrm", "narrow"))
            )
        )
    yield Row("from its cubin, peak memory with all child processes", memory, _PEER, megabytes, 1, unit="MB")
    inlined = inputs.subject("inlined")
    for other in {
        each.name: each for each in map(inputs.subject, ("device function", "kernel", "inlined"))
    }.values():
        (seconds, _), (first, again, _) = harness.alternating(
            partial(harness.timed, *other.disassembly("-c", "-lrm", "narrow")),
            partial(_twice, other.arguments(other.cubin)),
        )
        work = f"a function of {other.instructions:,} instructions" + " with source lines" * (
            other is inlined
        )
        yield Row(f"{work}, empty cache", first, _PEER, seconds)
        yield Row("the same, again", again, _PEER, seconds)
    command = *harness.SASSVIEW, "sass", "--lines", *inlined.arguments(inlined.cubin)
    ours_printed, printed = harness.cold(command, inlined.disassembly("-c", "-gi"))
    yield Row(
        "the same on the command line, empty cache",
        ours_printed.seconds,
        "`nvdisasm -c -gi`",
        printed.seconds,
    )
