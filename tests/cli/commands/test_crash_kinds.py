"""`crash` on hangs, light dumps and the rarer faults. cuda-gdb or the source says what is right."""

import re
import struct
from collections import Counter

import pytest

import sassview
from sassview.binary.span import Span
from support import dumps, recorded
from support.cli import run


def crash(path, *flags):
    result = run("crash", recorded.crash(f"{path}.core") if isinstance(path, str) else path, "--json", *flags)
    assert result.status == 0, result.err
    return result.json


def said(fault):
    return " ".join(fault["explanation"])


def test_a_fault_whose_warps_have_exited_comes_from_the_table_of_sms(tmp_path):
    dump = dumps.Dump("misaligned")
    dump.drop(dumps.BLOCKS, dumps.WARPS, dumps.LANES)
    found = crash(path := dump.save(tmp_path / "core"))
    [fault] = found["faults"]
    assert (fault["kind"], fault["address"], fault["thread"]) == ("Warp Misaligned Address", 0xB0, None)
    assert (fault["source"][1], fault["launch"]["block"], found["notes"]) == (9, [32, 1, 1], [])
    assert "had exited" in run("crash", path, "--thread", 3).err


def test_an_assert_whose_warp_has_exited_is_given_to_its_kernel(tmp_path):
    dump = dumps.Dump("assert")
    dump.drop(dumps.WARPS, dumps.LANES)
    [fault] = crash(dump.save(tmp_path / "core"))["faults"]
    assert (fault["kind"], fault["function"], fault["address"]) == ("Warp Assert", "_Z9assertingPii", None)


def test_a_warp_that_has_exited_is_found_among_those_that_run_on(tmp_path):
    dump = dumps.Dump("gather")
    for each in dump.of(dumps.WARPS):
        each.set("Q", 0, 0)
        each.set("I", 24, 0)
    for each in dump.of(dumps.LANES):
        each.set("I", 32, 0)
    found = crash(dump.save(tmp_path / "core"))
    assert [(each["kind"], each["address"]) for each in found["faults"]] == [("Warp Illegal Address", 0xE0)]
    assert found["waiting"]


def test_each_gpu_has_its_own_launch_and_code(tmp_path):
    dump = dumps.Dump("misaligned")
    for each in dump.add_device():
        if each.type == dumps.PARAMETERS:
            each.set("Q", 0, 0x7A0000000000)
        elif each.type == dumps.GRIDS:
            each.set("I", 72, 7)
    with sassview.open(path := dump.save(tmp_path / "core")) as binary:
        first, second = binary.faults()
        assert first.function is not second.function
        assert (first.launch.grid, second.launch.grid) == ((1, 1, 1), (7, 1, 1))
    own, other = (each["chain"][1]["result"] for each in crash(path)["faults"])
    assert (own, other) == (crash("misaligned")["faults"][0]["chain"][1]["result"], "R4.64 = 0x7a0000000000")


@pytest.mark.parametrize("name", ["overrun", "callee", "debug", "assert"])
def test_without_its_plain_cubins_a_dump_says_the_same(name, tmp_path):
    dump = dumps.Dump(name)
    dump.drop(dumps.CUBIN)
    path, whole = dump.save(tmp_path / f"{name}.core"), recorded.crash(f"{name}.core")
    assert run("crash", path).out == run("crash", whole).out
    assert run("sass", path).out == run("sass", whole).out


@pytest.mark.parametrize(
    ("name", "block", "thread", "line", "words"),
    [
        ("light_overrun", 1, 41 - 32, 7, f"{(4100041 * 100 + 1) * 4:,} bytes after parameter 0"),
        ("light_gather", 2, 733 - 512, 53, f"{4 << 36:,} bytes after parameter 1"),
        ("gather", 2, 733 - 512, 53, "It is not mapped"),
        ("light_triton", 2, 0, 14, f"{(4 * 512) << 30:,} bytes after parameter 1"),
        ("light_shared", 0, 1, 15, "outside the block's shared memory"),
        ("light_assert", 1, 77 - 64, 20, "An assert failed"),
        ("cluster", 0, 0, 61, "outside the block's shared memory"),
        ("trap", 0, 37, 35, "__trap()"),
        ("stack", 0, 0, 41, "outside its shared or local memory"),
    ],
)
def test_the_thread_and_the_line_to_blame(name, block, thread, line, words):
    found = crash(name)
    [fault] = found["faults"]
    assert (fault["block"][0], fault["thread"][0], fault["source"][1]) == (block, thread, line)
    assert words in said(fault)
    assert found["waiting"] == []


def test_memory_that_a_light_dump_lacks_is_unknown_and_not_unmapped():
    [fault] = crash("light_triton")["faults"]
    assert "made without global memory" in said(fault)
    assert "It is not mapped" not in said(fault)
    assert any(each["result"] == "unknown" and "lacks" in each["origin"] for each in fault["chain"])


def test_constant_banks_alone_are_not_taken_for_all_of_global_memory(tmp_path):
    dump = dumps.Dump("overrun")
    [banks] = dump.of(0x80000015)
    start, size = struct.unpack_from("<QI", banks.data)
    dump.drop(dumps.GLOBAL)
    dump.sections.append(dumps.Section(dumps.GLOBAL, start, 0, 0, 0, bytearray(size)))
    [fault] = crash(dump.save(tmp_path / "core"))["faults"]
    assert (fault["thread"], "It is not mapped" in said(fault)) == ([9, 0, 0], False)


def test_a_jump_out_of_the_code_is_given_to_its_kernel():
    [fault] = crash("jump")["faults"]
    assert (fault["demangled"].partition("(")[0], fault["address"]) == ("jumping", None)
    assert "function pointer" in said(fault)


def test_a_hang_is_counted_as_cuda_gdb_counts_it():
    theirs = Counter()
    for threads, line in re.findall(r" (\d+) 0x\w+ \S+ +(\d+)", recorded.crash("deadlock.gdb").read_text()):
        theirs[int(line)] += int(threads)
    found = crash("deadlock")
    assert [(each["source"][1], each["threads"]) for each in found["waiting"]] == theirs.most_common()
    assert (found["faults"], found["notes"]) == ([], [])
    assert [each["state"].rpartition(" at ")[0] for each in found["waiting"]] == [
        "behind the barrier",
        "in the loop",
    ]
    assert "384 threads stand at 2 places" in run("crash", recorded.crash("deadlock.core")).out


def test_a_thread_of_a_hang_is_shown_where_it_waits():
    out = run("crash", recorded.crash("deadlock.core"), "--block", 2, "--thread", 100).out
    assert re.search(r"At deadlock\S* .*\+0xa0\n.*\n\n  Thread 100,0,0 of block 2,0,0", out)


def test_each_kernel_of_a_hang_has_its_launch():
    polling, spinning = crash("two_kernels")["waiting"]
    assert (polling["threads"], spinning["threads"], "mbarrier" in polling["state"]) == (4 * 64, 32, True)
    assert polling["launch"] == {
        "grid": [4, 1, 1],
        "block": [32, 2, 1],
        "cluster": [2, 1, 1],
        "dynamic_shared": 4096,
        "gpu": "NVIDIA H200",
        "sms": 132,
        "compute_capability": [9, 0],
    }
    assert (spinning["launch"]["cluster"], spinning["launch"]["dynamic_shared"]) == (None, 0)


def test_the_drivers_own_kernel_comes_last_however_many_threads_it_has(tmp_path):
    dump = dumps.Dump("two_kernels")
    [grids] = dump.of(dumps.GRIDS)
    struct.pack_into("<I", grids.data, grids.row + 56, 1)
    assert [each["threads"] for each in crash(dump.save(tmp_path / "core"))["waiting"]] == [32, 256]


def test_every_exception_has_a_name_of_its_own(tmp_path):
    dump, kinds = dumps.Dump("light_shared"), {}
    for number in range(23, 37):
        dump.set_exception(number)
        with sassview.open(dump.save(tmp_path / str(number))) as binary:
            kinds[number] = binary.faults()[0].kind
    assert (kinds[30], kinds[35]) == ("Warp MMU Fault", "Warp User Stack Overflow")
    assert len({each for each in kinds.values() if each.startswith("Warp")}) == len(kinds)


def test_a_stray_global_address_has_one_name_wherever_it_lands(tmp_path):
    dump = dumps.Dump("light_overrun")
    dump.set_exception(7)
    [fault] = crash(dump.save(tmp_path / "core"))["faults"]
    assert (fault["kind"], "Warp Invalid Address Space" in said(fault)) == ("Warp Illegal Address", True)


def test_a_dump_of_20_gb_is_read_no_further_than_a_small_one(tmp_path, monkeypatch):
    sizes, read = [], Span.read

    def counted(*arguments):
        sizes.append(len(data := read(*arguments)))
        return data

    dump = dumps.Dump("overrun")
    dump.add_memory(20 << 30)
    path = dump.save(tmp_path / "core")
    monkeypatch.setattr(Span, "read", counted)
    [fault] = crash(path)["faults"]
    assert (fault["thread"], "It is not mapped" in said(fault)) == ([9, 0, 0], True)
    assert 0 < sum(sizes) < 4 << 20


def test_every_thread_of_many_blocks_is_counted_at_its_fault(tmp_path):
    dump = dumps.Dump("light_overrun")
    dump.add_blocks(99)
    [fault] = crash(dump.save(tmp_path / "core"))["faults"]
    assert (fault["count"], fault["block"], fault["thread"]) == (100 * 32, [1, 0, 0], [9, 0, 0])
