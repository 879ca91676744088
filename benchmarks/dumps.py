"""A dump with 20 GB of global memory, and one of a full GPU, beside the small one that they are made from."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import SASSVIEW, Row

_THREADS, _MANY = 132 * 2048, 100_000


def write(folder: str) -> None:
    """The memory is a hole in the file, which takes as long to copy or hash as any other bytes."""
    from support import dumps

    large, crowd = dumps.Dump("overrun"), dumps.Dump("overrun")
    large.save(Path(folder, "small"))
    large.add_memory(20 << 30)
    large.save(Path(folder, "large"))
    crowd.add_blocks(_MANY // 32 - 1)
    crowd.save(Path(folder, "many"))
    crowd.add_blocks((_THREADS - _MANY) // 32)
    crowd.save(Path(folder, "crowd"))


def rows() -> Iterator[Row]:
    with harness.new_user() as folder:
        harness.probe(write, folder)
        listed, explained = harness.cold(*((*SASSVIEW, each, folder / "many") for each in ("list", "crash")))
        yield Row(f"`crash` on {_MANY:,} threads at fault", explained.seconds, "`list`", listed.seconds, 3)
        window = ("--screenshot", folder / "window.png")
        for work, command in (("`crash`", ("crash",)), ("the window", ("open", *window))):
            small, large, crowd = harness.cold(
                *((*SASSVIEW, *command, folder / name) for name in ("small", "large", "crowd"))
            )
            yield Row(f"{work} on a dump of 20 GB", large.seconds, "of 15 MB", small.seconds, 1.5)
            yield Row("the same, peak memory", large.megabytes, "of 15 MB", small.megabytes, 1.5, unit="MB")
            yield Row(
                f"{work} on {_THREADS:,} threads at fault", crowd.seconds, "on 32", small.seconds, limit=5
            )
            yield Row(
                "the same, peak memory", crowd.megabytes, "on 32", small.megabytes, limit=500, unit="MB"
            )
