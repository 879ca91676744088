"""The sanitizer's logs as people save and paste them, and in each version's layout."""

import html
import itertools
import json
import re
import textwrap

import pytest

from sassview.binary.recordings import log
from support import logs, recorded
from support.cli import run

LOAD = [("nested", 0xA0, "LDG.E")]
TOOLS = ("nested.log", "lambda.log", "race.log", "race_all.log", "recursive.log", "unset_barrier.log")


def each_line(change):
    return lambda text: "".join(change(at, line) + "\n" for at, line in enumerate(text.splitlines()))


def cut_at(width):
    return each_line(lambda _, line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


FORMS = {
    "a long prefix": each_line(
        lambda at, line: f"{'job ' * 40}\t2031-02-03T04:05:{at % 60:02}.{at * 7919}Z {line}"
    ),
    "numbered lines": each_line(lambda at, line: f"{at + 95:>5}{':-'[at % 3 > 0]}{line}"),
    "a worker's log": each_line(
        lambda at, line: f"(Worker pid=41) INFO 02-03 04:05:{at % 60:02} [run.py:7] {line}"
    ),
    "colours": each_line(lambda _, line: f"\x1b[?2004l\x1b[1;31m{line[:9]}\x1b[0m{line[9:]}\x1b[K"),
    "quoted": lambda text: "It fails:\n\n> ```text\n" + textwrap.indent(text, "> ") + "> ```\nAny idea?",
    "indented": lambda text: textwrap.indent(text, "\t  "),
    "html": lambda text: f"<pre>\n{html.escape(text)}</pre>",
    "json lines": each_line(lambda _, line: json.dumps({"log": line + "\n", "stream": "stdout"})),
    "a repr": lambda text: f"CalledProcessError: {text.encode()!r}".replace("\\nuns", "\nuns").replace(
        "\\nno e", "\n"
    )[:-3],
    "single spaces": each_line(lambda _, line: " ".join(line.split())),
    "double spaced": each_line(lambda _, line: line + "\n"),
    "one line": lambda text: " ".join(line for line in text.splitlines() if line.startswith("=")),
    "a terminal's width": cut_at(80),
    "a wider terminal": cut_at(72),
    "another prefix": lambda text: text.replace("=========", "[gpu 3]"),
    "a prefix with a time": each_line(lambda at, line: line.replace("=========", f"04:05:06.{at:03} san>")),
    "no prefix": lambda text: text.replace("========= ", ""),
    "output between": each_line(lambda at, line: f"{line}\nstep {at} at 12.5 it/s"),
    "output before": lambda text: text.replace("========= Inv", "running...========= Inv"),
    "output after": lambda text: re.sub(r"(?m)^(=+ +at .*|.* access at .*)$", "\\1\0 Größe 7", text),
    "far into it": lambda text: "loss 0.25\n" * 500_000 + text + "loss 0.5\n" * 200_000,
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_pasted_log_has_the_faults_of_the_clean_one(form, tmp_path):
    for name in TOOLS[:1] if form == "far into it" else TOOLS:
        clean = logs.crash(tmp_path, logs.text(name)).json["faults"]
        assert all(each["text"] for each in clean)
        assert logs.crash(tmp_path, FORMS[form](logs.text(name))).json["faults"] == clean, name


WRAPPERS = {
    "records": each_line(lambda at, line: json.dumps({"rank": 3, "msg": line, "id": f"{at * 7919:x}"})),
    "docker": each_line(lambda _, line: json.dumps({"log": line + "\n", "stream": "stdout"})),
    "a notebook": lambda text: json.dumps({"outputs": [{"text": text.splitlines(True)}]}, indent=1),
    "bytes": each_line(lambda _, line: repr(f"{line}\n".encode())),
    "one repr": repr,
    "a csv": each_line(lambda at, line: f'{1_700_000_000 + at},"' + line.replace('"', '""') + '"'),
    "a table": each_line(lambda at, line: f"| {1_700_000_000 + at} | {line} |"),
    "a panel": each_line(lambda _, line: f"│ {line:<500} │"),
    "html breaks": lambda text: text.replace("\n", "<br>\n"),
    "tput": each_line(lambda _, line: f"\x1b[31m{line}\x1b(B\x1b[m"),
    "hidden times": each_line(lambda at, line: f"\x1b_bk;t={1_700_000_000 + at}\x07{line}"),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_what_encloses_each_line_is_no_part_of_a_report(wrapper):
    for name in (*TOOLS, "assert.txt", "nested.gdb"):
        clean = log.parse(logs.text(name)).reports
        assert clean
        assert log.parse(WRAPPERS[wrapper](logs.text(name))).reports == clean, name


def test_a_prefix_that_the_sanitizer_was_given(tmp_path):
    assert logs.places(tmp_path, logs.text("prefix.log")) == LOAD


@pytest.mark.parametrize("tag", ["{rank}: ", "[1,{rank}]<stderr>:", "{at} 04:05:06.{at:03} node{rank} | "])
@pytest.mark.parametrize("marker", ["=========", "san"])
def test_ranks_whose_lines_alternate(tag, marker, tmp_path):
    texts = [logs.text(name).replace("=========", marker) for name in ("nested.log", "twin.log", "race.log")]
    turns = itertools.zip_longest(*(each.splitlines() for each in texts))
    lines = [(rank, line) for turn in turns for rank, line in enumerate(turn) if line is not None]
    mixed = "\n".join(tag.format(rank=rank, at=at) + line for at, (rank, line) in enumerate(lines))
    found = logs.crash(tmp_path, mixed).json
    assert found["faults"] == [each for text in texts for each in logs.crash(tmp_path, text).json["faults"]]
    assert "cut short" not in str(found["notes"])


def test_ranks_with_no_tags(tmp_path):
    turns = zip(*(logs.text(name).splitlines()[:4] for name in ("nested.log", "twin.log")), strict=True)
    assert logs.places(tmp_path, "\n".join(itertools.chain(*turns))) == [*LOAD, ("twin", 0x90, "STG.E")]


def test_a_long_name_that_an_editor_broke(tmp_path):
    wrapped = each_line(lambda _, line: textwrap.fill(line, 110, break_long_words=False))(
        logs.text("lambda.log")
    )
    assert logs.places(tmp_path, wrapped) == logs.places(tmp_path, logs.text("lambda.log"))


@pytest.mark.parametrize(
    "lines",
    [
        ("at 0x000000a0 in /a b/logged.cu:40:nested(float*, long long)",),
        ("at 0xa0 in nested(float *, long long)",),
        ("at 0xa0 in C:\\work\\logged.cu:40:inner(const float *, long long)",),
        ("at 0xa0 in logged.cu:40",),
        ("at nested(float *, long long):0xa0 in logged.cu:40",),
        ("at _Z6nestedPfx+0xa0",),
        (
            "at 0xa0 in /w/logged.cu:40:inner",
            "Device Frame:/w/logged.cu:43:nested(float *, long long) [0x10]",
        ),
        ("at 0xa0", "Device Frame:nested(float*, long long) (nested(float*, long long) : 0xa0)"),
        (
            "at inner+0xa0 in /w/logged.cu:40",
            "Device Frame:nested(float *, long long)+0x10 in /w/logged.cu:43",
        ),
        ("at inner(const float *, long long) in logged.cu:40", "Device Frame: nested(float *, long long)"),
    ],
)
def test_each_versions_frames(lines, tmp_path):
    place, *callers = lines
    report = ["Invalid __global__ read of size 4", place, "by thread (1, 0, 0) in block (0, 0, 0)", *callers]
    assert logs.places(tmp_path, "========= " + "\n=========     ".join(report)) == LOAD


@pytest.mark.parametrize(
    "frame",
    [
        "Host Frame: main [0x8a10] in app",
        "Host Frame:main in /src/app.cu:7 [0x8a10]\n=========                in /build/app",
        "Host Frame:./app [0x8a10]",
        "Host Frame:/build/app (main + 0x4e) [0x8a10]",
        "Host Frame:main [0x8a10]\n=========                in C:\\build\\app",
    ],
)
def test_each_versions_host_frames_name_the_program(frame, tmp_path):
    (tmp_path / "app").write_bytes(logs.cubin().read_bytes())
    (log := tmp_path / "log").write_text(
        "\n".join([*logs.text("nested.log").splitlines()[:4], f"========= {frame}"])
    )
    assert run("crash", log, "--json").json["faults"][0]["text"].startswith("LDG")


@pytest.mark.parametrize("marker", ["=========", "[rank 1]"])
def test_a_heading_that_no_version_had_before(marker, tmp_path):
    text = logs.text("nested.log").replace(
        "Invalid __global__ read of size 4 bytes", "Some new check failed."
    )
    [fault] = logs.crash(tmp_path, text.replace("=========", marker)).json["faults"]
    assert (fault["kind"], fault["address"], fault["count"]) == ("Some new check failed", 0xA0, 2)


def test_a_deadlock_is_a_fault_and_a_trace_of_barriers_is_none(tmp_path):
    called = "called by threads starting at (32,0,0) in block (1,0,0), (active mask: 0xffffffff)"
    text = (
        f"========= Barrier {called} at stuck(volatile int *)+0xf0 in logged.cu:112\n"
        f"========= Deadlock detected in Cuda::barrier wait {called}, barrier address: 0x0 "
        "at unset_barrier(int *)+0x90 in logged.cu:97\n"
    )
    [fault] = logs.crash(tmp_path, text).json["faults"]
    assert (fault["text"][:5], fault["thread"], fault["block"]) == ("SYNCS", [32, 0, 0], [1, 0, 0])


def test_a_part_of_a_log_opens_and_is_said_to_be_cut(tmp_path):
    lines = logs.text("nested.log").splitlines()
    assert "cut short" not in str(logs.crash(tmp_path, "\n".join(lines)).json["notes"])
    for start, end in ((0, 3), (0, -1), (1, 3), (1, 9), (2, 8)):
        part = "\n".join(lines[start:end])
        assert logs.places(tmp_path, part) == LOAD
        assert "cut short" in str(logs.crash(tmp_path, part).json["notes"])
    assert logs.places(tmp_path, "\n".join(lines[1:]).removeprefix("========= ")) == LOAD


def test_a_log_that_ends_anywhere_is_never_given_another_instruction(tmp_path):
    text = logs.text("nested.log")
    for end in range(text.index("at inner"), text.index("by thread"), 2):
        found = logs.crash(tmp_path, text[:end]).json
        assert {each["address"] for each in found["faults"] if each["text"]} <= {0xA0}
        assert "cut short" in str(found["notes"])


def test_a_log_with_no_fault_in_a_kernel_says_what_it_has(tmp_path):
    clean, host = (logs.crash(tmp_path, logs.text(name)).json for name in ("clean.log", "host.log"))
    assert clean["faults"] == host["faults"] == []
    assert clean["notes"] == ["The sanitizer's summary: 0 errors."]
    assert any(each.startswith("Leaked 1,024 bytes") for each in host["notes"])


@pytest.mark.parametrize(
    "text",
    [
        "========= test session starts =========\n========= 3 failed in 1.5s =========\n",
        "========= Results\n=========     at noon\n========= Error: none\n",
        "Run it under COMPUTE-SANITIZER to see an Invalid __global__ read of size 4 bytes.\n",
        "Exception in thread main\n\tat app.Main.run(Main.java:7)\nStack overflow\n",
        "==41== Invalid read of size 4\n==41==    at 0x1091A0: main\n==41== ERROR SUMMARY: 1 errors\n",
        "// BlockIdx is the row\nscale<<<(n + 255) / 256, dim3(256)>>> (data);\n",
        "Oops\n at do_fault+0x1a0 in fault.c:7\n",
        "RuntimeError: CUDA error: an illegal memory access was encountered\n",
        "Program received signal SIGSEGV, Segmentation fault.\n#0  0x0000555555555151 in main () at a.c:7\n",
    ],
)
def test_a_text_with_no_report_is_refused(text, tmp_path):
    result = logs.crash(tmp_path, text, recorded.crash("crashes.cubin"))
    assert (result.status, "not a kind of file" in result.err) == (2, True)
