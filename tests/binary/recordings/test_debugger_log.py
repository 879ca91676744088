"""What cuda-gdb printed, against the sanitizer's log of the same fault and against the dump."""

import itertools
import re
import textwrap

import pytest

from support import logs, recorded
from support.cli import run

DUMPS = ("null", "misaligned", "shared", "assert", "callee", "diverged")
SESSIONS = {
    "nested": ("nested", "logged"),
    "calling": ("calling", "logged"),
    "listed": ("calling", "logged"),
    "recursive": ("recursive", "logged"),
    "trap": ("trap", "logged"),
    "assert": ("assert", "logged"),
    "plain_nested": ("plain_nested", "plain"),
    "debug_calling": ("debug_calling", "debug"),
}


def until_asked(text):
    """What cuda-gdb prints by itself."""
    return re.split(r"\(cuda-gdb\) (?!run)", text)[0]


@pytest.mark.parametrize("name", SESSIONS)
def test_a_session_gives_the_instruction_that_the_sanitizer_gives(name, tmp_path):
    log, build = SESSIONS[name]
    expected = logs.places(tmp_path, logs.text(f"{log}.log"), logs.cubin(build))
    assert expected[0][2]
    assert logs.places(tmp_path, logs.text(f"{name}.gdb"), logs.cubin(build)) == expected
    [alone] = logs.crash(tmp_path, until_asked(logs.text(f"{name}.gdb")), logs.cubin(build)).json["faults"]
    assert expected[0][1] in (alone["address"], *alone["possible"])
    assert name in ("trap", "recursive") or alone["address"]


@pytest.mark.parametrize("name", DUMPS)
def test_a_session_on_a_dump_gives_the_dumps_fault(name, tmp_path):
    [dumped] = run("crash", recorded.crash(f"{name}.core"), "--json").json["faults"]
    text = recorded.crash(f"{name}.gdb").read_text()
    [fault] = logs.crash(tmp_path, text, recorded.crash("crashes.cubin")).json["faults"]
    keys = ("function", "address", "text", "kind", "precise")
    assert [fault[key] for key in keys] == [dumped[key] for key in keys]
    assert "thread ({},{},{})".format(*fault["thread"]) in text.partition("]")[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "```\n" + textwrap.indent(text, "> ") + "```",
        lambda text: "".join(
            f"2031-02-03T04:05:06.{at}Z [rank0] {line}" for at, line in enumerate(text.splitlines(True))
        ),
        lambda text: text.replace(" () at ", " ()\n    at ").replace("\t", "    "),
        lambda text: "\n".join(
            line[at : at + 80] for line in text.splitlines() for at in range(0, len(line), 80)
        ),
        lambda text: text.replace("<", "&lt;").replace(">", "&gt;"),
        lambda text: re.sub(r"0x\w+", "\x1b[34m\\g<0>\x1b[m", text),
        lambda text: "loss 0.25\n" * 200_000 + text,
    ],
)
def test_a_pasted_session_is_read_as_the_clean_one(change, tmp_path):
    for name in ("calling.gdb", "stuck.gdb"):
        assert (
            logs.crash(tmp_path, change(logs.text(name))).json == logs.crash(tmp_path, logs.text(name)).json
        )


def test_two_debuggers_whose_lines_alternate(tmp_path):
    turns = itertools.zip_longest(*(logs.text(name).splitlines() for name in ("nested.gdb", "calling.gdb")))
    mixed = "\n".join(f"{rank}: {line or ''}" for turn in turns for rank, line in enumerate(turn))
    assert logs.places(tmp_path, mixed) == [("nested", 0xA0, "LDG.E"), ("calling", 0x110, "LDG.E")]


@pytest.mark.parametrize(
    "text",
    [
        "CUDA Exception: Warp Illegal Address\nThe exception was triggered at PC 0x5aa001230 "
        "(logged.cu:40)\n"
        "0x00000005aa001250 in nested<<<(1,1,1),(2,1,1)>>> (data=0x7f00, far=4) at logged.cu:41\n",
        "The exception was triggered at PC 0x7f00001200a0  nested(float*, long long)\n"
        "*> 0x7f00001200a0 <_Z6nestedPfx+160>:\tLDG.E R4,desc[UR4][R4.64+0x4]\n",
        "*> 0x7f00001200a0 <nested(float*, long long)+160>:  LDG.E R4, [R4.64+0x4]\n",
        "CUDA Exception: Warp Illegal Address\nThe exception was triggered at PC 0x7f00001200a0\n"
        "#0  0x00007f00001200c0 in nested<<<(1,1,1),(2,1,1)>>> ()\n(cuda-gdb) x/i $pc\n"
        "=> 0x7f00001200c0 <_Z6nestedPfx+192>:\tFADD R7,R4,R4\n",
        "[04:05:06.000007] coredump: Detected an exception of type "
        "CUDBG_EXCEPTION_WARP_ILLEGAL_ADDRESS (14)\n"
        "[04:05:06.000009] coredump:   - PC 0x7f00001200a0\n"
        "[04:05:06.000012] coredump:   #0\t0x7f00001200c0\t_Z6nestedPfx\n",
    ],
)
def test_other_versions_and_parts(text, tmp_path):
    assert logs.places(tmp_path, text) == [("nested", 0xA0, "LDG.E")]


def test_a_signal_with_no_address_of_its_own_is_not_precise(tmp_path):
    text = re.sub(r".*(?:CUDA Exception|triggered|\*>).*\n", "", logs.text("nested.gdb"))
    [fault] = logs.crash(tmp_path, text).json["faults"]
    assert (fault["kind"], fault["address"], fault["precise"]) == ("Warp Illegal Address", 192, False)


def test_an_interrupted_run_shows_where_its_threads_stand(tmp_path):
    def waiting(text):
        found = logs.crash(tmp_path, text).json
        assert found["faults"] == []
        return [(each["function"], each["address"], each["threads"]) for each in found["waiting"]]

    text, name = logs.text("stuck.gdb"), "_Z5stuckPVi"
    assert waiting(text) == [(name, 256, 128), (name, 192, 64)]
    assert waiting(
        text[text.index("(cuda-gdb) info cuda k") : text.index("(cuda-gdb) info cuda w")]
    ) == waiting(text)
    assert waiting(text[: text.index("(cuda-gdb) info")]) == [(name, 192, None)]
    [first] = logs.crash(tmp_path, until_asked(text)).json["waiting"]
    assert (first["address"], 192 in first["possible"], first["source"][1]) == (None, True, 111)


def test_the_hosts_frames_are_no_place_of_the_device(tmp_path):
    signal, _, rest = until_asked(logs.text("stuck.gdb")).partition("[Switching")
    host = "#0  0x00007ffff7e1b120 in sched_yield () from /lib/libc.so.6\n#1  0x000055550010 in main ()\n"
    text = f"{signal}{host}(cuda-gdb) cuda kernel 0\n[Switching{rest}(cuda-gdb) thread 1\n{host}"
    assert [each["function"] for each in logs.crash(tmp_path, text).json["waiting"]] == ["_Z5stuckPVi"]
    bare = signal + "=> 0x7ffddb7a15c0 <_Z5stuckPVi+192>:\tISETP.NE.AND P0,PT,R0,RZ,PT\n"
    assert [each["address"] for each in logs.crash(tmp_path, bare).json["waiting"]] == [192]


def test_only_the_last_stop_counts(tmp_path):
    hit = (
        "[Switching focus to CUDA kernel 0, grid 1, block (0,0,0), thread (0,0,0), "
        "device 0, sm 0, warp 0, lane 0]\n"
        '\nThread 1 "logged" hit Breakpoint 1, trapping<<<(1,1,1),(2,1,1)>>> () at logged.cu:79\n'
        "(cuda-gdb) continue\n"
    )
    assert [each["function"] for each in logs.crash(tmp_path, hit).json["waiting"]] == ["_Z8trappingPi"]
    for name in ("stuck.gdb", "nested.gdb"):
        assert logs.crash(tmp_path, hit + logs.text(name)).json == logs.crash(tmp_path, logs.text(name)).json


def test_a_failed_asserts_messages_are_enough(tmp_path):
    for name in ("void checking(int *, int)", "operator()"):
        text = logs.text("assert.txt").replace("void checking(int *, int)", name)
        [fault] = logs.crash(tmp_path, textwrap.indent(text, "04:05:06 [rank0]:")).json["faults"]
        assert (fault["address"], fault["count"], fault["thread"]) == (368 - 16, 2, [6, 0, 0])
        assert "Assertion `T < limit` failed." in fault["explanation"]


def test_a_session_with_its_disassembly_needs_no_other_code_and_is_still_a_listing():
    session = recorded.file("logs/plain_nested.gdb")
    [fault] = run("crash", session, "--json").json["faults"]
    assert (fault["address"], fault["text"].split()[0]) == (160, "LDG.E")
    assert len(run("sass", session, "--json").json["instructions"]) >= 15


def test_another_builds_instruction_is_not_taken(tmp_path):
    found = logs.crash(tmp_path, logs.text("nested.gdb").replace("LDG.E R4,", "LDG.E R9,")).json
    assert found["faults"][0]["text"] is None
    assert "does not fit the code" in str(found["notes"])
