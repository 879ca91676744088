import json

import pytest

from sassview.errors import OutputError
from sassview.storage import settings
from sassview.storage.settings import Settings


def store(content):
    settings.path().parent.mkdir(parents=True, exist_ok=True)
    settings.path().write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def test_loading_gives_the_defaults_and_writes_nothing():
    assert settings.load() == Settings()
    assert not settings.path().parent.exists()


def test_saving_changes_only_the_named_keys():
    store({"version": 1, "theme": "dark", "font_size": 20, "unknown": 7})
    settings.save(recent_files=["/内核 1.cubin"], font_size=None)
    assert settings.load() == Settings(theme="dark", recent_files=["/内核 1.cubin"])
    assert json.loads(settings.path().read_text())["unknown"] == 7


@pytest.mark.parametrize("content", [b"", b'{"version": 1, "the', b"[]", b"{}", b"\xff\xfe\xfd"])
def test_a_damaged_file_is_set_aside_and_not_overwritten(content):
    store(content)
    assert settings.load() == Settings()
    settings.save(theme="dark")
    [aside] = settings.path().parent.glob("*.damaged-*")
    assert aside.read_bytes() == content
    assert settings.load().theme == "dark"


@pytest.mark.parametrize(
    "wrong", [{"font_size": "big"}, {"font_size": True}, {"tool_folders": "/opt"}, {"recent_files": [1]}]
)
def test_a_value_of_the_wrong_type_costs_only_itself(wrong, caplog):
    store({"version": 1, "theme": "dark"} | wrong)
    assert settings.load() == Settings(theme="dark")
    assert f"{next(iter(wrong))} in {settings.path()} is of the wrong type" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_edited_by_hand_is_read(encoding):
    store('{\r\n // größer\r\n "font_size": 14,\r\n "version": 1,\r\n}'.encode(encoding))
    assert settings.load() == Settings(font_size=14)


def test_a_slip_is_named_by_its_line(caplog):
    store(b'{\n "version": 1,\n "theme": dark\n}')
    settings.load()
    assert "at line 3, column 11" in caplog.text


def test_a_newer_version_is_neither_read_nor_changed():
    newer = {"version": settings.VERSION + 1, "theme": "dark"}
    store(newer)
    assert settings.load() == Settings()
    with pytest.raises(OutputError, match="newer sassview"):
        settings.save(theme="light")
    assert json.loads(settings.path().read_text()) == newer


def test_unreadable_settings_give_the_defaults_with_one_warning(caplog):
    settings.path().mkdir(parents=True)
    assert settings.load() == settings.load() == Settings()
    assert caplog.text.count("Cannot read") == 1
