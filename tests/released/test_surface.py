"""What was released keeps working. These tests and their samples only ever grow."""

import json
import os
import shutil
from pathlib import Path

import pytest

import sassview
from released import surface
from sassview.gui.shell.window import MainWindow
from sassview.model.naming import chosen
from sassview.model.naming.subjects import Kind, Subject
from sassview.storage import notes, settings
from support import build, cli
from support.store import ROOT
from support.window import open_file

HERE = Path(__file__).parent
RELEASES = [json.loads(path.read_text()) for path in sorted(HERE.glob("*.json"))]
STORED = HERE / "stored"
ADD = ROOT / "resources/examples/add.sass"
# It was 0 even where a file records the size. It is still 0 where none does.
CORRECTED = {"/occupancy/--dynamic-shared/default"}


def lost(released, now, path=""):
    """What a release had that is now gone or different."""
    if isinstance(released, dict) and isinstance(now, dict):
        return [each for key, part in released.items() for each in lost(part, now.get(key), f"{path}/{key}")]
    return [] if released == now or path in CORRECTED else [path]


def test_a_loss_is_noticed():
    assert lost({"a": {"b": 1, "c": 2, "d": 3}}, {"a": {"b": 1, "c": 0, "e": 4}}) == ["/a/c", "/a/d"]


@pytest.mark.parametrize("part", ["flags", "results"])
def test_flags_exit_codes_and_json_keys(part):
    now = getattr(surface, part)()
    assert [lost(release[part], now) for release in RELEASES] == [[]] * max(1, len(RELEASES))


@pytest.mark.parametrize(
    ("command", "flag", "values"),
    [
        (["open", "--screenshot", "x"], "--view", "listing graph both"),
        (["open", "--screenshot", "x"], "--theme", "light dark"),
        (["sass"], "--life-ranges", "count narrow wide"),
        (["sass"], "--theme", "light dark"),
        (["cfg", "-o", "x.json"], "--format", "png svg pdf dot json"),
        (["cfg", "-o", "x.json"], "--tint", "pressure depth none"),
        (["list"], "--sort", "name demangled kind cubin arch index registers shared stack code_bytes member"),
        (["list"], "--sort", "regs reg smem size sm"),
        (["check", "--baseline", "x"], "--compare", "registers stack spills shared size"),
    ],
)
def test_the_values_that_a_flag_takes(command, flag, values):
    """The run gets as far as the file, unless the value is refused."""

    def refused(value):
        message = cli.run(*command, "absent", flag, value).err
        return not ("does not exist" in message or "A screenshot is a PNG" in message)

    assert list(filter(refused, [*values.split(), "nonsense"])) == ["nonsense"]


def test_python_names(tmp_path):
    path = build.nvcc("basic.cu", "-cubin", "-arch=sm_90", "-lineinfo")
    with sassview.open(str(path), binary=None, base=0, arch=None, flags="") as binary:
        assert isinstance(binary, sassview.Binary)
        assert (binary.architectures, binary.problems) == (["sm_90"], [])
        function = binary.function("vector_add", arch="sm_90", cubin="basic", index=None)
        assert isinstance(function, sassview.Function)
        assert binary.functions(name="vector_add", arch="9.0", cubin=None, index=function.index) == [function]
        row = function.to_dict()
        assert row == cli.run("list", path, "-f", "vector_add", "--json").json["functions"][0]
        names = "name demangled kind cubin arch index registers shared stack code_bytes member".split()  # noqa: SIM905
        assert [getattr(function, name) for name in names] == [row[name] for name in names]
        assert (type(function.arch), function.arch, function.kind) == (str, "sm_90", "kernel")

        listing, life, flow = function.listing, function.life_ranges, function.control_flow
        first = listing.instructions[0]
        assert list(listing.addresses[:2]) == [0, 16]
        assert (first.text, first.opcode, first.modifiers) == ("LDC R1, c[0x0][0x28]", "LDC", ())
        assert (first.operands, first.exact, first.spill) == (("R1", "c[0x0][0x28]"), True, False)
        assert (life.reads[0], sassview.register_names(life.writes[0])) == (0, ["R1"])
        assert (life.pressure.index(1), sassview.register_names(life.live(0))) == (0, ["R1"])
        assert flow.blocks[0] == range(flow.blocks[1].start)
        assert flow.edges[0] == (0, 1, "fallthrough")
    binary.close()
    with pytest.raises(sassview.SassviewError):
        sassview.open(tmp_path / "absent")


def test_a_problem_has_its_cubin_and_message(tmp_path):
    data = build.nvcc("basic.cu", "-cubin", "-arch=sm_90").read_bytes()
    (tmp_path / "whole").write_bytes(data)
    (tmp_path / "cut").write_bytes(data[:999])
    with sassview.open(tmp_path) as binary:
        assert [(each.cubin, "damaged" in each.message) for each in binary.problems] == [("cut", True)]


def install(name, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text((STORED / name).read_text("utf-8").replace("EXAMPLE", ADD.as_posix()), "utf-8")
    return json.loads(target.read_text("utf-8"))


def test_settings_of_version_1():
    stored = install("settings-1.json", Path(os.environ["XDG_CONFIG_HOME"], "sassview/settings.json"))
    del stored["version"]
    settings.save(font_size=stored["font_size"])
    assert {name: getattr(settings.load(), name) for name in stored} == stored


def test_the_window_comes_back_as_version_1_left_it_with_its_notes(qtbot):
    install("settings-1.json", settings.path())
    [sample] = STORED.glob("notes-1/*")
    install(sample, Path(os.environ["XDG_DATA_HOME"], "sassview/notes", sample.name))
    assert notes.load(sample.stem) == {0x10: "", 0xA0: "核 first load"}
    qtbot.addWidget(window := MainWindow())
    window.show()
    tab = open_file(qtbot, window, ADD)
    assert (window.preferences.theme.name, tab.code.mode, tab.document.cursor.row) == ("dark", "both", 7)
    assert tab.side.title == "Outline"
    assert tab.bookmarks.by_row == {1: "", 10: "核 first load"}


def test_names_and_notes_share_a_file_of_version_1():
    """Earlier releases refuse a higher version, and write back the keys that they do not know."""
    [sample] = STORED.glob("names-1/*")
    before = install(sample, notes.path(sample.stem))
    with sassview.open(ADD) as binary:
        analysis = binary.functions()[0].analyse()
        assert {(kind, at, part): text for (kind, at, part), text in chosen.load(analysis).items()} == {
            ("value", 10, 6): "left",
            ("region", 1, 4): "index",
        }
        chosen.save(analysis, chosen.Change(Subject(Kind.LABEL, 2), "", "here"))
    assert json.loads(notes.path(sample.stem).read_text()) == before | {"name of label 0x20": "here"}
    assert notes.load(sample.stem) == {0x10: "", 0xA0: "核 first load"}


def test_budgets_of_version_1():
    path = build.nvcc("findings.cu", "-cubin", "-arch=sm_90", "-lineinfo")
    result = cli.run("check", path, "--budgets", STORED / "budgets-1.toml", "--json")
    assert result.status == 1
    assert {each["function"] for each in result.json["violations"]} == {"spill_in_loop"}
    assert sorted(each["rule"] for each in result.json["violations"]) == [
        "forbid",
        "max_registers",
        "max_size",
        "max_spills",
        "max_stack",
        "min_occupancy",
        "require",
    ]


@pytest.mark.skipif(os.name != "posix", reason="the sample is of a Linux desktop")
def test_the_desktop_record_of_version_1():
    record = Path(os.environ["XDG_STATE_HOME"], "sassview/desktop.json")
    record.parent.mkdir()
    stored = json.loads(Path(shutil.copy(STORED / "desktop-1.json", record)).read_text())
    choices = Path(os.environ["XDG_CONFIG_HOME"], "mimeapps.list")
    choices.write_text(stored["after"])
    assert cli.run("install-desktop", "--remove").status == 0
    assert (choices.read_text(), record.exists()) == (stored["before"], False)
