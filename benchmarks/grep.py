"""Which functions of a library use an opcode."""

from collections.abc import Iterator

from benchmarks import harness, library
from benchmarks.harness import SASSVIEW, Row


def rows() -> Iterator[Row]:
    path, cuobjdump = harness.probe(library.locate, "curand")
    ours, peer = harness.cold(
        (*SASSVIEW, "grep", "DFMA", path, "--arch", "90"), (cuobjdump, "-sass", "-arch", "sm_90", path)
    )
    yield Row(
        "an opcode in cuRAND's sm_90 code, empty cache", ours.seconds, "`cuobjdump -sass`", peer.seconds, 0.1
    )
    path, _ = harness.probe(library.locate, "cublasLt")
    (first, again), (listed, listed_again) = harness.cold_and_again(
        *((*SASSVIEW, *command, path, "--arch", "90") for command in (("grep", "HGMMA"), ("list",)))
    )
    yield Row(
        "an opcode in libcublasLt's sm_90 code, empty cache",
        first.seconds,
        "`sassview list`",
        listed.seconds,
        3,
    )
    yield Row("the same, again", again.seconds, "`sassview list`, again", listed_again.seconds, 1.5)
