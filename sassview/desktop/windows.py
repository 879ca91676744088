"""The file associations of one user on Windows."""

import ctypes
import importlib
import struct
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import platformdirs

from sassview.desktop import record
from sassview.storage import atomic

_CLASSES = r"Software\Classes"
_PROGRAM = "sassview.binary"
_ASSOCIATIONS_CHANGED = 0x08000000


def _icon_path() -> Path:
    return platformdirs.user_data_path("sassview", appauthor=False) / "sassview.ico"


def _icon() -> bytes:
    png = files("sassview.desktop").joinpath("icon-256.png").read_bytes()
    return struct.pack("<3H4B2H2I", 0, 1, 1, 0, 0, 0, 0, 1, 32, len(png), 22) + png


def _values() -> list[tuple[str, str, str]]:
    """Key, name and text."""
    # pythonw has no console, and unlike sassview-gui.exe its place is the same for every installer.
    python = Path(sys.executable).with_name("pythonw.exe")
    command = f'"{python}" -P -c "from sassview.cli.main import windowed; windowed()" "%1"'
    values = [
        (_PROGRAM, "", "CUDA binary"),
        (rf"{_PROGRAM}\DefaultIcon", "", str(_icon_path())),
        (rf"{_PROGRAM}\shell\open", "FriendlyAppName", "sassview"),
        (rf"{_PROGRAM}\shell\open\command", "", command),
    ]
    for suffix in (".cubin", ".fatbin", ".ncu-rep", ".ncu-repz", ".nvcudmp"):
        values += [(suffix, "", _PROGRAM), (rf"{suffix}\OpenWithProgids", _PROGRAM, "")]
    for suffix in (".exe", ".dll", ".pyd", ".lib", ".obj", ".so", ".a", ".o"):
        verb = rf"SystemFileAssociations\{suffix}\shell\sassview"
        values += [
            (verb, "", "Open with sassview"),
            (verb, "NeverDefault", ""),
            (rf"{verb}\command", "", command),
        ]
    return [(rf"{_CLASSES}\{key}", name, text) for key, name, text in values]


def _read(registry: Any, key: str, name: str) -> Any:
    with suppress(FileNotFoundError), registry.OpenKey(registry.HKEY_CURRENT_USER, key) as opened:
        return registry.QueryValueEx(opened, name)[0]
    return None


def _write(registry: Any, key: str, name: str, text: str | None) -> None:
    with registry.CreateKey(registry.HKEY_CURRENT_USER, key) as opened:
        if text is None:
            registry.DeleteValue(opened, name)
        else:
            registry.SetValueEx(opened, name, 0, registry.REG_SZ, text)


def _entries(registry: Any, key: str) -> int | None:
    """How many keys and values a key holds; None if it does not exist."""
    with suppress(FileNotFoundError), registry.OpenKey(registry.HKEY_CURRENT_USER, key) as opened:
        return int(sum(registry.QueryInfoKey(opened)[:2]))
    return None


def _tell_explorer() -> None:
    if sys.platform == "win32":
        ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)


def install() -> list[str]:
    """Returns warnings."""
    remove()
    registry, values = importlib.import_module("winreg"), _values()
    keys = {key.rsplit("\\", up)[0] for key, _, _ in values for up in range(key.count("\\") - 1)}
    record.save(
        {
            "keys": sorted(key for key in keys if _entries(registry, key) is None),
            "values": [(key, name, text, _read(registry, key, name)) for key, name, text in values],
        }
    )
    atomic.write(_icon_path(), _icon())
    for value in values:
        _write(registry, *value)
    _tell_explorer()
    return []


def remove() -> None:
    registry, done = importlib.import_module("winreg"), record.load()
    for key, name, ours, before in done.get("values", []):
        if _read(registry, key, name) == ours:  # keep a value that the user has changed since
            _write(registry, key, name, before)
    for key in reversed(done.get("keys", [])):
        if _entries(registry, key) == 0:
            registry.DeleteKey(registry.HKEY_CURRENT_USER, key)
    _icon_path().unlink(missing_ok=True)
    record.forget()
    _tell_explorer()
