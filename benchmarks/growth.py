"""Whether our own work grows linearly: the giant function beside one a tenth of its size."""

import time
from collections.abc import Iterator

from benchmarks import harness, inputs
from benchmarks.harness import Row

_LINEAR = 1.5  # how much more an instruction may cost at ten times the size


def fetch(path: str, name: str) -> list[str]:
    """Fills the cache, so that nvdisasm is no part of the figures. Returns both names."""
    import sassview

    with sassview.open(path) as binary:
        giant = binary.function(name)
        tenth = min(binary.functions(), key=lambda function: abs(function.code_bytes - giant.code_bytes / 10))
        giant.disassembler.prepare_all([giant.section, tenth.section])
        return [giant.name, tenth.name]


def cost(path: str, name: str) -> tuple[int, float, float]:
    """The number of instructions, and the microseconds and the peak bytes for each."""
    import tracemalloc

    import sassview
    from sassview.model.analysis import Analysis
    from sassview.model.study import Study
    from sassview.paint.listing.listing_layout import ListingLayout

    function = sassview.open(path).function(name)

    def analyse() -> ListingLayout:
        layout = ListingLayout(
            Study.of(Analysis(function.section, function.disassembler.listing(function.section)))
        )
        assert layout.analysis.regions
        return layout

    analyse()  # loads modules and tables, which would flatter the larger function
    start = time.process_time()
    count = len(analyse().listing)
    seconds = time.process_time() - start
    tracemalloc.start()  # in a pass of its own, as it slows the work down
    analyse()
    return count, seconds * 1e6 / count, tracemalloc.get_traced_memory()[1] / count


def rows() -> Iterator[Row]:
    giant = inputs.subject("giant")
    with harness.new_user():
        names = harness.probe(fetch, giant.cubin, giant.name)
        ours, tenth = (harness.probe(cost, giant.cubin, name) for name in names)
    work, peer = f"per instruction, at {ours[0]:,}", f"at {tenth[0]:,}"
    yield Row(f"analysis time {work}", ours[1], peer, tenth[1], _LINEAR, unit="µs")
    yield Row(f"analysis memory {work}", ours[2], peer, tenth[2], _LINEAR, unit="B")
