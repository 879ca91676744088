"""Each planted fault is found, and nothing else. The twins are clean."""

import pytest

import sassview
from benchmarks.gpu.launches import FAULTS
from support import build, runs

SANITIZER = runs.recorded("sanitizer")
LINES = (build.KERNELS / "runs/faults.cu").read_text().splitlines()


@pytest.fixture(scope="module", params=["90a", "80", "120"])
def faults(request):
    with sassview.open(runs.cubin("faults", request.param)) as binary:
        yield binary


@pytest.fixture
def run(tmp_path):
    with sassview.open(runs.cubin("faults")) as binary:
        yield lambda name: runs.fault(binary, name, tmp_path).run()


def test_each_fault_is_found_and_each_twin_is_clean(faults, tmp_path):
    built = {each.name for each in faults.functions()}.intersection(FAULTS)
    assert len(built) >= (len(FAULTS) if faults.functions()[0].arch == "sm_90a" else 38)
    found = {
        name: runs.fault(faults, name, tmp_path).run() for each in built for name in (each, f"{each}_mended")
    }
    assert {name: {each.id for each in result.hazards} for name, result in found.items()} == {
        name: {FAULTS[name]} if name in built else set() for name in found
    }
    assert not any(each.stopped for each in found.values())
    assert all(found[f"{name}_mended"].finished for name in built)


def test_compute_sanitizer_was_run_on_every_fault_and_misses_many():
    assert SANITIZER.keys() == FAULTS.keys()
    assert {"store_without_fence", "between_blocks", "unset_shared"} <= {
        name for name in FAULTS if not SANITIZER[name]
    }


@pytest.mark.parametrize(
    ("name", "block", "thread", "count", "words", "code"),
    [
        ("past_the_end", 1, 127, 1, "writes 4 bytes at byte 1,024 of param0", []),
        ("null_pointer", 0, 77, 1, "at 0x134, through a null pointer", ["p[i] = 1"]),
        ("used_after_free", 0, 0, 2, "which has been freed", ["= p[0]"]),
        ("misaligned_vector", 0, 0, 32, "byte 4 of param1, which is no multiple of 16", ["int4"]),
        ("unset_shared", 0, 0, 56, "shared address 0x5fc, which nothing has written", ["127 - t"] * 2),
        ("read_too_early", 0, 0, 256, "thread 127 of block 0 writes it", ["127 - t", "s[t] = in[i]"]),
        ("lanes_in_step", 0, 0, 256, "Put __syncwarp()", ["t ^ 1", "s[t] = in[i]"]),
        ("between_blocks", 0, 0, 256, "thread 0 of block 1 reads it", ["v + 1", "i + 128"]),
        ("wrong_group", 0, 0, 256, "cp.async.wait_group", ["s[bad][t]", "memcpy_async"]),
        ("store_without_fence", 0, 0, 2, "fence.proxy.async", ["bulk_out", "s[t] = in[i]"]),
        ("too_many_bytes_expected", 0, 0, 256, "which lacks 512 bytes. Make expect_tx", ["wait(&full"]),
        ("missing_arrival", 0, 0, 256, "which lacks 1 of its 128 arrivals", ["wait(&empty"]),
        ("failed_assertion", 1, 2, 1, "the assertion `i != (bad ? 130 : n)`", []),
    ],
)
def test_a_hazard_has_its_thread_its_lines_and_its_fix(run, name, block, thread, count, words, code):
    [found] = run(name).hazards
    assert (found.block, found.thread, found.count) == ((block, 0, 0), (thread, 0, 0), count)
    assert words in found.message
    assert [text in LINES[each.line - 1] for text, each in zip(code, found.sources, strict=False)] == [
        True
    ] * len(code)


def test_a_race_between_warps_asks_for_the_blocks_barrier_though_lanes_race_too(run):
    assert run("scan_in_place").hazards[0].fix.startswith("Put __syncthreads() ")
