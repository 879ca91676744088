"""Comparing: a library with its copy, and the giant function with a near twin."""

import shutil
import time
from collections.abc import Iterator

from benchmarks import harness, inputs, library
from benchmarks.harness import SASSVIEW, Row


def twins(path: str, name: str) -> dict[str, float]:
    """The twin is the function of the same cubin that is nearest in size."""
    import sassview
    from sassview.features.diff.comparison import Comparison

    binary = sassview.open(path)
    giant = binary.function(name)
    twin = min(
        (f for f in binary.functions() if f is not giant), key=lambda f: abs(f.code_bytes - giant.code_bytes)
    )
    start = time.perf_counter()
    old, new = giant.analyse(), twin.analyse()
    assert old.life_ranges
    assert new.life_ranges
    loaded = time.perf_counter()
    assert Comparison(old, new).lines
    return {"load": loaded - start, "align": time.perf_counter() - loaded}


def rows() -> Iterator[Row]:
    path, _ = harness.probe(library.locate, "cublas")
    with harness.new_user() as scratch:
        copy = shutil.copy(path, scratch / "copy")
        compared, listed = harness.cold((*SASSVIEW, "diff", path, copy), (*SASSVIEW, "list", path))
    yield Row(
        "libcublas against its copy, empty cache", compared.seconds, "`sassview list`", listed.seconds, 3
    )
    subject = inputs.subject("giant")
    with harness.new_user():
        first, again = (harness.probe(twins, subject.cubin, subject.name) for _ in range(2))
    yield Row(
        "judge and align the giant function and its twin", first["align"], "loading the two", first["load"], 1
    )
    yield Row(
        "the same, with both in the cache", again["align"], "loading the two from the cache", again["load"], 1
    )
