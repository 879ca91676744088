"""Failures that were recorded on a GPU. What is expected follows from their sources and their launches."""

from functools import cache

import pytest

import sassview
from benchmarks.failures import recorded as failures
from sassview.model.emulation.stepping import Stepper
from support import recorded
from support.cli import run

EVERY = {
    (case.name, form): (which, case, path)
    for which in failures.SETS
    for case, form, path in failures.every(which)
}
# Their recordings lack what would tell the planted cause from another.
UNNAMED = {
    ("walk", "memcheck"),
    ("paged_scores", "light"),
    ("skipped_tile", "light_hang"),
    ("potentials", "synccheck"),  # the sanitizer hangs with it, and reports nothing
    ("torch_oversized", "memcheck"),  # the code of these is not at hand
    ("torch_sparse", "memcheck"),
    ("torch_pool", "memcheck"),
    ("torch_packed", "memcheck"),
    ("torch_volume", "memcheck"),
    ("rerank", "light"),  # a loaded factor may be wrong itself
    ("triton_states", "light"),
    ("emphasize", "memcheck"),  # the pointer may have been freed
    ("bin_atoms", "light"),
    ("residual_relu", "light_hang"),
    ("hashed_features", "memcheck"),
    ("expand_frontier", "memcheck"),
    ("threshold_rows", "memcheck"),
    ("inlet_flow", "light"),  # the registers of these have been overwritten
    ("hashed_features", "light"),
    ("back_substitute", "light"),
    ("triton_labels", "light"),
    ("expand_frontier", "full"),
}


@cache
def crash(name, form):
    return failures.crash(*EVERY[name, form])


def cause(name, form):
    return crash(name, form).leading()[1]


@pytest.mark.parametrize("key", EVERY, ids=" ".join)
def test_the_planted_cause_is_named_and_no_other(key):
    which, case, path = EVERY[key]
    expected = "refrained" if case.cause is None else "unnamed" if key in UNNAMED else "named"
    assert failures.verdict(case, failures.causes(which, case, path)) == expected


@pytest.mark.parametrize(
    ("name", "form", "words"),
    [
        ("sum_lists", "light", ["[blockIdx.x], loaded at", "is null"]),
        ("row_sums", "light", [f"is {21475 * 100000:,}", f"wraps to {21475 * 100000 - 2**32:,}"]),
        ("read_pages", "light", [f"is {530000 * 4096:,}"]),
        ("first_column", "memcheck", ["all blocks from 32,768 on", "is 65536"]),
        ("strided_gemm", "light", [f"is {9 * 250000000:,}", "blockIdx.z 9"]),
        ("strided_gemm", "memcheck", [" or blockIdx.z * "]),
        ("look_up", "light", ["is 700,000,000, where the warp's other lanes have", "byte 2,800,000,000"]),
        ("embed", "full", ["is -100,000, which is negative"]),
        ("append_keys", "full", ["is 2,147,483,647"]),
        ("one_too_many", "memcheck", ["is 1,000", "which has 4,000 bytes", "has passed the test"]),
        ("count_bins", "memcheck", ["is 70,000", "declares 1,024"]),
        ("padded", "memcheck", ["steps of 132 bytes", "no multiple of 4"]),
        ("copy_vectors", "light", ["is itself 4 bytes off"]),
        ("reverse", "light", ["at least 4,096 bytes", "gave 1,024", "all threads from 256 on"]),
        ("overwrite", "racecheck", ["of the next trip", "at the end of the loop's body, after early.cu:111"]),
        ("halve", "racecheck", ["between the write at", "at the end of the loop's body"]),
        ("heat_steps", "racecheck", ["at the end of the loop's body"]),
        ("compact", "racecheck", ["after middle.cu:218 and before middle.cu:220"]),
        ("unwaited", "racecheck", ["cp.async.wait_group", "after early.cu:125 and before early.cu:128"]),
        ("tally", "racecheck", ["Use an atomic"]),
        ("barrier_or_shuffle", "light_hang", ["holds in threads 0 to 39 of 64"]),
        ("miscounted", "light_hang", ["expects 96 threads and 64 have come", "threads 64 to 127 wait"]),
        ("left_early", "hang", ["116 of its 128 arrivals", "threads 116 to 127 have exited"]),
        ("left_early", "light_hang", ["116 of its 128 arrivals", "those of a replay"]),
        ("too_few_bytes", "hang", ["lacks 3,072 bytes", "brings 1,024 bytes", "announce 4,096"]),
        ("ragged_tile", "light_hang", [f"lacks {(512 - 5000 % 512) * 4} bytes"]),
        ("ring", "light_hang", ["32 of its 64 arrivals", "Only threads 32 to 63 can arrive"]),
        ("whole_grid", "light_hang", ["only 528 of 1,000 blocks"]),
        ("jacobi", "hang", ["1 of 8 blocks"]),
        ("early_arrival", "hang", ["before it is initialised", "threadIdx.x == 0"]),
        ("centre_rows", "light_hang", ["holds in threads 0 to 191 of 256"]),
        ("add_ridge", "light", [f"is {45692 * 47000:,}"]),
        ("mutual", "light", ["call each other", "32 bytes for each level"]),
        ("checked", "full", ["`label >= 0 && label < classes`", "is 200", "early.cu:254"]),
        ("checked", "light", ["`label >= 0 && label < classes`"]),
        ("triton_checked", "light", ["`an id is past the table`"]),
        ("guarded", "light", ["1 * 64 + 37 + 900 > 1000", "all threads from 37 on"]),
        ("follow", "full", ["0x3f8000003f800000, which is itself no memory"]),
    ],
)
def test_it_has_the_numbers_of_the_launch(name, form, words):
    found = cause(name, form)
    text = " ".join([found.message, found.fix, *found.details, *found.expression])
    assert [each for each in words if each not in text] == [], text


def test_the_thread_of_a_light_dump_is_one_whose_index_wraps():
    [fault] = crash("row_sums", "light").faults
    assert (fault.block[0] * 128 + fault.thread[0]) * 100000 >= 2**31


def test_the_registers_after_an_assertion_are_the_drivers():
    found = crash("checked", "full")
    assert found.register_values(found.faults[0], None, None) == {}


@pytest.mark.parametrize(
    ("name", "form", "hazard"),
    [
        ("look_up", "full", "out-of-bounds"),
        ("look_up", "light", "out-of-bounds"),
        ("first_column", "memcheck", "out-of-bounds"),
        ("walk", "full", "out-of-bounds"),
        ("fill", "light", "out-of-bounds"),
        ("padded", "memcheck", "misaligned"),
        ("checked", "full", "trap"),
        ("miscounted", "hang", "deadlock"),
    ],
)
def test_a_replay_stops_where_the_run_did_and_can_go_back(name, form, hazard):
    found = crash(name, form)
    plan = found.replay(found.places[0])
    session, result = plan.run()
    stepper = Stepper(session)
    assert " too." in plan.arrive(stepper, result)
    assert hazard in [each.id for each in result.hazards]
    assert stepper.position().site.address == plan.address
    assert stepper.step(-1)


def test_a_replay_from_a_light_dump_has_the_value_that_was_loaded():
    found = crash("look_up", "light")
    plan = found.replay(found.faults[0])
    session, result = plan.run()
    plan.arrive(stepper := Stepper(session), result)
    assert (stepper.block, stepper.thread) == ((333 // 128, 0, 0), (333 % 128, 0, 0))
    assert any(700000000 in (own or {}).values() for _, own in stepper.results())


@pytest.mark.parametrize(
    ("name", "expected"),
    [("stack", "recursion"), ("deadlock", "missing-arrival"), ("trap", "assertion"), ("jump", None)],
)
def test_python_has_the_cause(name, expected):
    with sassview.open(recorded.crash(f"{name}.core")) as dump:
        found = (dump.faults() or dump.waiting())[0].cause
        assert (found and found.id) == expected


def test_the_command_leads_with_the_cause_and_then_the_fix():
    lines = run("crash", EVERY["add_bias", "light"][2]).out.splitlines()
    assert lines[0].endswith("is null, and this reads through it.")
    assert lines[1].startswith("Fix: ")


def test_json_has_a_cause_or_else_what_is_known():
    [fault] = run("crash", EVERY["padded", "full"][2], "--json").json["faults"]
    assert (fault["cause"]["id"], fault["cause"]["addresses"][-1]) == ("misaligned-offset", fault["address"])
    waiting = run("crash", EVERY["await_host", "hang"][2], "--json").json["waiting"]
    assert [each["cause"] for each in waiting] == [None] * 3
    assert "which this kernel does not write" in waiting[0]["explanation"][0]
