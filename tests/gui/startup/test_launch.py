import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sassview.gui.startup import error_report
from sassview.gui.startup.instance import Instance
from sassview.model.request import Request
from support import build, cli

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and Unix sockets")


@pytest.fixture
def runtime(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # short, as the path of a socket must be
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder)


def test_a_second_start_hands_over_every_field(runtime, monkeypatch):
    got = []
    with closing(Instance()) as first, closing(Instance()) as elsewhere:
        assert not first.hand_over([])
        first.serve(lambda message, taken: (got.extend(message["requests"]), taken.set()))
        assert cli.run("内核 a.cubin", "-f", "add").status == 0
        monkeypatch.setenv("DISPLAY", "another")
        assert not elsewhere.hand_over([])
    of_the_window = {"opened_early", "hint", "run"}  # only a click in it starts a program
    assert set(got[0]) == {field.name for field in fields(Request)} - of_the_window
    assert (got[0]["path"], got[0]["name"]) == (str(Path("内核 a.cubin").absolute()), "add")


@posix
def test_a_folder_that_others_can_enter_is_not_used(runtime):
    folder = runtime / f"sassview-{os.getuid()}"
    folder.mkdir()
    folder.chmod(0o755)
    assert not Instance().hand_over([])
    assert not any(folder.iterdir())


@posix
@pytest.mark.parametrize(("name", "options"), [("SIGTERM", []), ("SIGKILL", ["--theme", "dark"])])
def test_a_window_receives_files_and_once_ended_does_not_block_the_next(runtime, name, options):
    with subprocess.Popen([sys.executable, "-m", "sassview", *options]) as window:
        try:
            while not any(runtime.glob("sassview-*/*")):
                assert window.poll() is None
                time.sleep(0.02)
            assert Instance().hand_over([])
        finally:
            window.send_signal(getattr(signal, name))
    assert window.returncode == {"SIGTERM": 143, "SIGKILL": -9}[name]
    with closing(Instance()) as following:
        assert not following.hand_over([])
        following.serve(lambda _, taken: taken.set())
        assert Instance().hand_over([])


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_in_the_middle_of_a_paint_ends_a_screenshot(tmp_path, name):
    program = (
        "import signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from sassview.gui.shell.window import MainWindow\n"
        f"MainWindow.paintEvent = lambda *_: signal.raise_signal(signal.{name})\n"
        "from sassview.cli.main import main; main()"
    )
    picture = tmp_path / "window.png"
    command = [
        sys.executable,
        "-c",
        program,
        "open",
        str(build.nvcc("basic.cu", "-cubin", "-arch=sm_90")),
        "--screenshot",
        str(picture),
    ]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr, picture.exists()) == (128 + getattr(signal, name), b"", False)


def test_an_error_is_logged_and_shown_once(qtbot, monkeypatch):
    monkeypatch.setattr(error_report._log, "handlers", [])
    qtbot.addWidget(parent := QWidget())
    report = error_report.Report(parent, log := error_report.start_log())
    for _ in range(2):
        report.record(ValueError, ValueError("odd"), None)
    qtbot.waitUntil(report.isVisible)
    report.copy.click()
    assert not report.isModal()
    assert QGuiApplication.clipboard().text().count("odd") == log.read_text().count("odd") == 1
