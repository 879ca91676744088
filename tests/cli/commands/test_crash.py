"""`crash` against what cuda-gdb printed for the same dumps, and on the sanitizer's logs."""

import re

import pytest

from support import recorded
from support.cli import run

DUMPS = ("null", "misaligned", "shared", "assert", "callee", "diverged", "debug", "overrun")
DUMPS += ("light_overrun", "light_gather", "light_shared", "light_assert", "light_triton", "ones")


def faults(name, *flags):
    return run("crash", recorded.crash(name), "--json", *flags).json["faults"]


def printed_registers(text):
    return {name: int(value, 16) for name, value in re.findall(r"^(U?[RP]\d+) +(0x\w+)", text, re.MULTILINE)}


@pytest.mark.parametrize("name", DUMPS)
def test_places_and_values_equal_cuda_gdbs(name):
    first, _, third = recorded.crash(f"{name}.gdb").read_text().partition("Thread 3\n")
    block, thread = re.search(r"block \((.*?)\), thread \((.*?)\)", first).groups()
    [fault] = faults(f"{name}.core", "--block", block, "--thread", thread)
    assert fault["kind"] == re.search(r"^\* +\d+ +active .*\) +(.*?) *$", first, re.MULTILINE)[1]
    for key, sign in (("stopped_at", "="), ("address", r"\*")):
        if place := re.search(rf"^{sign}> \S+ <(\S+)\+(\d+)>", first, re.MULTILINE):
            subroutine = 0xD0 if "$" in place[1] else 0  # cuda-gdb counts from the nearest symbol
            assert fault["function"] in place[1]
            assert fault[key] == subroutine + int(place[2])
    assert len(fault["stack"]) == len(set(re.findall(r"^#(\d)", first, re.MULTILINE)))
    theirs = printed_registers(first)
    assert len(fault["registers"]) > 20
    assert fault["registers"] == {each: theirs[each] for each in fault["registers"]}
    if "Switching focus" in third:
        [other] = faults(
            f"{name}.core", "--block", block, "--thread", re.search(r"thread \((.*?)\)", third)[1]
        )
        assert other["registers"].items() <= printed_registers(third).items()


def test_an_overwritten_address_is_marked_and_computed_again():
    [fault] = faults("null.core", "--thread", 5)
    assert (fault["count"], fault["accessed"]) == (64, 20)
    assert "R2" in fault["overwritten"]
    assert "R3" not in fault["overwritten"]
    assert [each["origin"] for each in fault["chain"]][:2] == ["threadIdx.x", "parameter 0"]


def test_the_thread_with_the_bad_index_is_found_and_its_index_named():
    [fault] = faults("overrun.core")
    assert (fault["block"], fault["thread"]) == ([1, 0, 0], [9, 0, 0])
    assert f"{(4100041 * 100 + 1) * 4:,} bytes after parameter 0" in " ".join(fault["explanation"])
    assert any(each["result"].endswith("= 4100041") for each in fault["chain"])


def test_an_assert_is_shown_at_its_call_and_a_debug_build_with_its_variables():
    [fault] = faults("assert.core")
    assert (fault["text"].split(".")[0], fault["count"], fault["thread"]) == ("CALL", 1, [13, 0, 0])
    assert re.search(r"table = 0x7f\w+", run("crash", recorded.crash("debug.core")).out)


def test_diverged_lanes_and_the_other_warp_are_marked():
    rows = run("sass", recorded.crash("diverged.core"), "--columns", "standing,faults", "--json").json[
        "instructions"
    ]
    assert sum(each["columns"].get("standing", 0) for each in rows) == 64
    assert [each["columns"]["faults"] for each in rows if "faults" in each["columns"]] == [16]


@pytest.mark.parametrize("cut", [200, 15_000, 2_000_000, 15_000_000])
def test_a_dump_that_is_cut_short_says_so(tmp_path, cut):
    (path := tmp_path / "核心 dump").write_bytes(recorded.crash("diverged.core").read_bytes()[:-cut])
    assert "cut short" in run("crash", path).err
    if cut < 20_000:
        assert "diverged" in run("list", path).out


def test_a_thread_that_is_not_there_is_refused():
    assert "has no thread 99,0,0" in run("crash", recorded.crash("null.core"), "--thread", 99).err


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("memcheck", [("_Z7overrunIdLi3EEvPT_", "STG", 3)]),
        ("racecheck", [("_Z6racingPf", "STS", 512), ("_Z6racingPf", "LDS", 512)]),
        ("hazards", [("_Z6racingPf", "STS", 8), ("_Z6racingPf", "LDS", 8)]),
        ("initcheck", [("_Z5unsetPKfPf", "LDG", 64)]),
        ("synccheck", [("_Z11half_syncedPf", "WAR", 34)]),
        ("callee", [("_Z9in_calleePfx", "LDG", 31)]),
    ],
)
def test_a_logs_reports_are_grouped_at_their_instructions(log, expected, tmp_path):
    text = recorded.crash(f"{log}.log").read_text()
    (saved := tmp_path / "saved log").write_bytes(
        "".join(f"[rank 0] {line}\r\n" for line in text.splitlines()).encode("utf-8-sig")
    )
    for path in (recorded.crash(f"{log}.log"), saved):
        found = run("crash", path, "--code", recorded.crash("crashes.cubin"), "--json").json["faults"]
        assert [(each["function"], each["text"][:3], each["count"]) for each in found] == expected


def test_a_log_finds_its_program_beside_it_or_says_that_it_lacks_it(tmp_path):
    (log := tmp_path / "log").write_bytes(recorded.crash("memcheck.log").read_bytes())
    alone = run("crash", log, "--json").json
    assert (alone["faults"][0]["text"], "--code" in alone["notes"][-1]) == (None, True)
    (tmp_path / "crashes").write_bytes(recorded.crash("crashes.cubin").read_bytes())
    assert run("crash", log, "--json").json["faults"][0]["text"].startswith("STG")


def test_a_report_that_does_not_suit_the_instruction_is_not_placed(tmp_path):
    text = recorded.crash("initcheck.log").read_text()
    for number, other in enumerate(
        (text.replace("memory read", "memory write"), text.replace("crashes.cu:47", "crashes.cu:9"))
    ):
        (log := tmp_path / str(number)).write_text("much output\n" * 200_000 + other)
        [fault] = run("crash", log, "--code", recorded.crash("crashes.cubin"), "--json").json["faults"]
        assert fault["text"] is None


def test_half_of_a_wide_variable_is_not_shown_as_its_value():
    assert "at = unknown: only a part" in run("crash", recorded.crash("debug.core"), "--thread", 5).out
