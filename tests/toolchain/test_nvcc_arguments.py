"""No path or name reaches nvcc's shell as code."""

import shlex
import tempfile

import pytest

from support.cli import run

KERNEL = '#include "value.h"\n__global__ void k(int* p) { *p = VALUE; }\n'
NAMES = ["`touch $MARK`", "$(touch $MARK)", "a,b; touch $MARK 'c' \\d"]


@pytest.fixture(autouse=True)
def _nothing_is_run(tmp_path, monkeypatch):
    monkeypatch.setenv("MARK", str(tmp_path / "ran"))
    yield
    assert not (tmp_path / "ran").exists()


def project(folder, header="#define VALUE 0x777\n"):
    (folder / "include").mkdir(parents=True)
    (folder / "include/value.h").write_text(header)
    (folder / "k.cu").write_text(KERNEL)
    return folder / "k.cu"


def compiled(source, flags):
    return run("sass", source, "--arch", "86", "--flags", flags, "--json").json["instructions"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        (NAMES[0], "-Iinclude"),
        (NAMES[0], "-isystem include"),
        (NAMES[1], "--include-path=include"),
        (NAMES[2], "-I include -include include/value.h"),
        ('"; touch $MARK; "', "-Inone,include"),
        ("O'Brien", "-Iinclude"),
    ],
)
def test_headers_are_found_in_a_current_folder_of_any_name(tmp_path, monkeypatch, name, flags):
    monkeypatch.chdir(project(tmp_path / name).parent)
    (source := tmp_path / "k.cu").write_text(KERNEL)
    assert any("0x777" in row["text"] for row in compiled(source, flags))


@pytest.mark.parametrize("name", NAMES[:2])
def test_a_source_in_a_folder_of_any_name_keeps_its_lines(tmp_path, name):
    rows = compiled(source := project(tmp_path / name), "-Iinclude")
    assert rows[0]["source"] == [[str(source), 2]]


def test_a_source_whose_name_starts_with_a_dash_is_no_flag(tmp_path):
    source = project(tmp_path).rename(tmp_path / "-k.cu")
    assert compiled(source, "-Iinclude")[0]["source"] == [[str(source), 2]]


def test_a_link_to_such_a_folder_is_no_way_in(tmp_path):
    (tmp_path / "plain").symlink_to(project(tmp_path / NAMES[0]).parent)
    assert compiled(tmp_path / "plain/k.cu", "-Iinclude")


def test_a_macro_is_taken_letter_for_letter(tmp_path):
    source = project(tmp_path / "p", "#define VALUE (0x700 + sizeof TEXT)\n")
    flags = shlex.join(["-Iinclude", '-DTEXT="`touch $MARK`"'])  # 13 characters and a zero
    assert any("0x70e" in row["text"] for row in compiled(source, flags))


@pytest.mark.parametrize("flags", ["-Xptxas '-v;touch $MARK'", "-ccbin '`touch $MARK`/g++'"])
def test_another_flag_that_a_shell_would_act_on_is_refused(tmp_path, flags):
    result = run("list", project(tmp_path / "p"), "--flags", flags)
    assert (result.status, "shell" in result.err) == (2, True)


def test_such_a_temporary_folder_is_refused(tmp_path, monkeypatch):
    (temporary := tmp_path / NAMES[0]).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    assert "Set TMPDIR" in run("list", project(tmp_path / "p"), "--flags", "-Iinclude").err


def test_a_source_that_cannot_be_included_is_refused(tmp_path):
    assert "Rename" in run("list", project(tmp_path / '"; touch $MARK; "')).err
