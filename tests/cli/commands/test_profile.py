"""`profile` against the source pages that ncu printed for the same reports."""

import csv
import importlib.util
import sys

import pytest

import sassview
from sassview.binary.containers.indexer import Indexer
from sassview.gui.shell.welcome import EXAMPLES
from support import build, recorded
from support.cli import run

needs_reader = pytest.mark.skipif(
    not importlib.util.find_spec("ncu_report"), reason="NVIDIA has no wheel for this platform"
)
COLUMNS = {
    "samples": "# Samples",
    "executed": "Instructions Executed",
    "threads": "Thread Instructions Executed",
    "sectors": "L2 Theoretical Sectors Global",
    "sectors_ideal": "L2 Theoretical Sectors Global Ideal",
    "wavefronts": "L1 Wavefronts Shared",
    "wavefronts_ideal": "L1 Wavefronts Shared Ideal",
}
STALLS = {
    "long_scoreboard": "long_sb",
    "short_scoreboard": "short_sb",
    "wait": "wait",
    "mio_throttle": "mio",
    "selected": "selected",
    "no_instructions": "no_inst",
    "barrier": "barrier",
}


def tables(name):
    found = []
    for cells in csv.reader(recorded.profile(f"{name}.csv").read_text().splitlines()):
        if cells[0] == "Address":
            found.append([])
            titles = cells
        elif cells[0].startswith("0x"):
            found[-1].append(dict(zip(titles, cells, strict=False)))
    return [table for at, table in enumerate(found) if not at or table != found[at - 1]]


def instructions(name, *flags):
    return run("profile", recorded.profile(name), "--json", *flags).json["instructions"]


@pytest.mark.parametrize("suffix", [pytest.param("ncu-rep", marks=needs_reader), "csv"])
@pytest.mark.parametrize(
    ("name", "table", "flags"),
    [
        *(("several", n, ("--launch", n)) for n in range(4)),
        ("linked", 0, ()),
        ("linked", 1, ("-f", "series")),
        ("triton", 0, ()),
    ],
)
def test_every_count_equals_ncus(name, table, flags, suffix):
    ours, theirs = instructions(f"{name}.{suffix}", *flags), tables(name)[table]
    assert len(ours) == len(theirs)
    for row, cells in zip(ours, theirs, strict=True):
        assert row["address"] == int(cells["Address"], 16) - int(theirs[0]["Address"], 16)
        assert {key: row[key] or 0 for key in COLUMNS} == {
            key: int(cells.get(title, 0)) for key, title in COLUMNS.items()
        }
        assert {key: row["stalls"].get(key, 0) for key in STALLS} == {
            key: int(cells[f"stall_{title}"]) for key, title in STALLS.items()
        }
        assert sum(row["stalls"].values()) == row["samples"]
    assert sum(row["cost"] for row in ours) == sum(row["samples"] for row in ours) > 0
    assert min(row["cost"] for row in ours) >= 0


@pytest.mark.parametrize("suffix", [pytest.param("ncu-rep", marks=needs_reader), "csv"])
def test_the_wait_for_memory_goes_to_the_loads(suffix):
    rows = instructions(f"triton.{suffix}")
    waited = sum(row["stalls"].get("long_scoreboard", 0) for row in rows)
    assert 0.99 * waited <= sum(row["blamed"] for row in rows if "LDG" in row["text"]) <= waited
    assert sum(row["samples"] for row in rows if "LDG" in row["text"]) < waited / 5


@needs_reader
def test_the_launches_their_trips_and_their_blocks():
    report = recorded.profile("several.ncu-rep")
    found = run("profile", report, "--launch", 2, "--json").json
    assert [each["samples"] for each in found["launches"]] == [
        sum(int(row["# Samples"]) for row in table) for table in tables("several")
    ]
    assert (found["launch"], found["launches"][3]["block"]) == (2, [64, 2, 1])
    assert all(each["nanoseconds"] > 1000 for each in found["launches"])
    assert [each["trips"] for each in found["loops"]] == [50]
    occupancy = run("occupancy", report, "--json").json
    assert (occupancy["block"], occupancy["dynamic_shared"]) == (128, 8192)
    shared = [
        each
        for each in run("memory", report, "--json").json["accesses"]
        if each["measured"] and each["transactions"]
    ]
    assert {each["transactions"] == each["measured"] for each in shared} == {True}
    assert "They ran 6,975,936 times" in run("report", report, "-f", "spilling").out


@needs_reader
def test_a_report_with_no_cubin_is_read_from_its_text(monkeypatch):
    whole = instructions("several.ncu-rep", "--launch", 2)
    monkeypatch.setattr(Indexer, "_index_embedded", lambda *_, **__: None)
    text = instructions("several.ncu-rep", "--launch", 2)
    assert [each["samples"] for each in text] == [each["samples"] for each in whole]


@needs_reader
def test_another_build_is_told_apart():
    other = build.nvcc("profiled.cu", "-cubin", "-arch=sm_90", "-G")
    refused = run("profile", recorded.profile("several.ncu-rep"), "--code", other)
    assert refused.status == 2
    assert "another build of columns" in refused.err
    assert " instructions, and this has " in refused.err


@needs_reader
def test_a_page_is_attached_to_the_same_code():
    page = instructions("several.csv", "--launch", 2, "--code", recorded.profile("several.ncu-rep"))
    assert page == instructions("several.ncu-rep", "--launch", 2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: data[:300_000], "cut short"),
        (lambda data: data[:12], "cut short"),
        (lambda data: data[:9] + b"\x63" + data[10:], "newer Nsight Compute"),
        (lambda data: data[:14] + b"\xff" * 200 + data[214:], "damaged"),
    ],
)
def test_a_damaged_report_gets_a_clear_error(tmp_path, change, words):
    (path := tmp_path / "报告 copy").write_bytes(change(recorded.profile("several.ncu-rep").read_bytes()))
    refused = run("profile", path)
    assert (refused.status, refused.out) == (2, "")
    assert words in refused.err


@needs_reader
def test_no_samples_names_the_option():
    assert "--section SourceCounters" in run("profile", recorded.profile("unsampled.ncu-rep")).err


def test_without_the_reader_the_code_opens_and_the_message_has_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ncu_report", None)
    report = recorded.profile("several.ncu-rep")
    assert "pip install ncu-report" in run("profile", report).err
    assert run("sass", report).status == 0


@pytest.mark.parametrize(
    "change",
    [lambda row: row[::-1], lambda row: [f"{each}.0" if each.isdigit() else each for each in row]],
    ids=["columns in another order", "decimals"],
)
def test_a_page_from_a_spreadsheet_gives_the_same_counts(tmp_path, change):
    name, *rows = csv.reader(recorded.profile("triton.csv").read_text().splitlines())
    with (tmp_path / "page.csv").open("w", newline="") as file:
        csv.writer(file).writerows([name, *map(change, rows)])
    ours, plain = (
        run("profile", each, "--json").json for each in (file.name, recorded.profile("triton.csv"))
    )
    assert ours["instructions"] == plain["instructions"]


def test_a_report_with_an_empty_module_is_damaged(tmp_path):
    data = bytearray((report := recorded.profile("several.ncu-rep")).read_bytes())
    with sassview.open(report) as binary:
        start = binary.profiled._file.modules[0].span.offset
    data[start - 4 : start] = bytes(4)  # its length
    (path := tmp_path / "empty.ncu-rep").write_bytes(data)
    refused = run("profile", path)
    assert (refused.status, "damaged" in refused.err) == (2, True)


@needs_reader
def test_speed_of_light_alone_gives_the_limits():
    launches = run("profile", EXAMPLES / "gather.ncu-rep.xz", "--json").json["launches"]
    # The highest of each launch's l1tex__*.avg.pct_of_peak_sustained_elapsed, by NVIDIA's reader.
    assert [each["busy"]["l1"] for each in launches] == [0.0182, 0.0677]
    assert [each["limited_by"] for each in launches] == ["grid", "grid"]
