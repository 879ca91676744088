"""The large kernel's graph as a PNG."""

import shlex
import shutil
import sys
from collections.abc import Iterator

from benchmarks import harness, inputs
from benchmarks.harness import Row

_DRAW = "import sys, pygraphviz; pygraphviz.AGraph(string=sys.stdin.read()).draw(sys.argv[1], prog='dot')"


def rows() -> Iterator[Row]:
    large = inputs.subject("large")
    if shutil.which("dot"):
        name, draw = "`dot -Tpng`", ["dot", "-Tpng", "-o"]
    else:
        name, draw = "pygraphviz's dot", [sys.executable, "-c", _DRAW]
    with harness.new_user() as scratch:
        pipe = shlex.join(large.disassembly("-bbcfg")), shlex.join([*draw, str(scratch / "peer.png")])
        commands: Iterator[harness.Command] = (
            (*harness.SASSVIEW, "cfg", *large.arguments(each), "-o", scratch / "ours.png")
            for each in (large.cubin, large.library)
        )
        peer, *ours = harness.cold(("sh", "-c", " | ".join(pipe)), *commands)
    for source, each in zip(("cubin", "library"), ours, strict=True):
        work = f"large kernel to PNG from its {source}, empty cache"
        yield Row(work, each.seconds, f"`nvdisasm -bbcfg` into {name}", peer.seconds, 0.5)
