"""The debugger against an exchange that was recorded with the real cuda-gdb."""

import sys
from contextlib import closing, contextmanager

import pytest

import sassview
from benchmarks.gpu import debug_dumps, debug_live
from sassview.errors import ToolError
from sassview.model.recordings.live import Live, finder
from sassview.sass.registers import BIT_OF
from sassview.toolchain import locate
from sassview.toolchain.gdb import Gdb
from support import recorded, replayed_gdb

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="cuda-gdb is for Linux")


def test_breakpoint_steps_focus_fault_and_end(tmp_path, monkeypatch, capsys):
    replayed_gdb.install(tmp_path, monkeypatch)
    with sassview.open(recorded.crash("overrun.core")) as binary:  # it holds the program's cubin
        gdb = Gdb([], None, lambda _: None)
        hit, stepped, other, _, cursor, fault, end = debug_live.script(
            Live(gdb, finder(binary.functions)), binary
        )
        gdb.close()
        [in_dump] = binary.faults()
    assert (hit.reason, hit.snapshot.row, hit.snapshot.block, hit.snapshot.thread) == (
        "At a breakpoint.",
        11,
        (1, 0, 0),
        (7, 0, 0),
    )
    assert (stepped.snapshot.changed, stepped.snapshot.registers[BIT_OF["R7"]]) == (1 << BIT_OF["R7"], 39)
    assert (other.snapshot.changed, other.snapshot.registers[BIT_OF["R7"]]) == (0, 4100041)
    assert cursor.snapshot.row == 0x1F0 // 16
    assert fault.reason.partition(".")[0] == in_dump.kind == "Warp Illegal Address"
    assert (fault.snapshot.fault_row, fault.snapshot.thread) == (0x260 // 16, (9, 0, 0))
    assert "4100041, loaded at 00b0 (overrun.cu:5), is the odd one out" in capsys.readouterr().out
    assert (end.ended, end.reason) == (True, "The program ended after its fault.")


@contextmanager
def stopped(name, folder, monkeypatch, old="", new=""):
    (exchange := folder / "exchange").write_text(recorded.crash(f"{name}.mi").read_text().replace(old, new))
    replayed_gdb.install(folder, monkeypatch, exchange=exchange)
    with sassview.open(recorded.crash(f"{name}.core")) as binary, closing(Gdb([], None, print)) as gdb:
        yield debug_dumps.script(Live(gdb, finder(binary.functions)))


@pytest.mark.parametrize(
    ("name", "kind", "thread", "opcode"),
    [
        ("gather", "Warp Illegal Address", 733 - 512, "LDG"),
        ("trap", "Trap", 37, "BPT"),
        ("light_assert", "Warp Assert", 77 - 64, "CALL"),
    ],
)
def test_a_fault_stops_in_its_thread_and_at_its_instruction(
    tmp_path, monkeypatch, name, kind, thread, opcode
):
    with stopped(name, tmp_path, monkeypatch) as [stop]:
        assert (stop.reason.partition(".")[0], stop.snapshot.thread[0]) == (kind, thread)
        assert stop.function.listing.instructions[stop.snapshot.fault_row].opcode == opcode


@pytest.mark.parametrize(
    ("number", "kind"),
    [
        (0, "Device Unknown Exception"),
        (17, "Cluster Block Not Present"),
        (18, "Cluster Out-of-range Address"),
        (30, "Warp MMU Fault"),
        (35, "Warp User Stack Overflow"),
    ],
)
def test_a_signal_has_the_name_that_a_dump_gives_it(tmp_path, monkeypatch, number, kind):
    with stopped("gather", tmp_path, monkeypatch, "EXCEPTION_14", f"EXCEPTION_{number}") as [stop]:
        assert stop.reason.partition(".")[0] == kind


def test_an_interrupt_counts_the_threads_of_every_kernel(tmp_path, monkeypatch):
    with stopped("two_kernels", tmp_path, monkeypatch) as (stop, other):
        most, rest = stop.interruption.waiting
        assert (most.threads, most.source.line, rest.threads, rest.source.line) == (4 * 64, 26, 32, 31)
        assert (stop.waiting, other.waiting, other.function.name) == (most, rest, "_Z4spinPVi")


def test_a_fault_under_the_debugger_has_its_cause(tmp_path, monkeypatch):
    with stopped("trap", tmp_path, monkeypatch) as [stop]:
        assert (stop.cause().id, stop.cause().expression[-1]) == ("assertion", "37 == 37")


def test_a_debugger_that_dies_is_reported_with_its_last_words(tmp_path, monkeypatch):
    replayed_gdb.install(tmp_path, monkeypatch, "#!/bin/sh\necho libpython is missing\n")
    gdb = Gdb([], None, print)
    with pytest.raises(ToolError, match=r"ended unexpectedly.*libpython is missing"):
        Live(gdb, finder(list)).start([])
    gdb.close()


def test_no_debugger_names_the_next_step(monkeypatch):
    monkeypatch.setattr(locate, "unprobed", lambda _: None)
    with pytest.raises(ToolError, match="Install the CUDA toolkit"):
        Gdb([], None, print)
