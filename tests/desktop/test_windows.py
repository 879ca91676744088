import copy
import sys
from contextlib import nullcontext

from sassview.desktop import windows

CUBIN = r"Software\Classes\.cubin"


class Registry:
    HKEY_CURRENT_USER, REG_SZ = "user", 1

    def __init__(self, keys):
        self.keys = keys

    def OpenKey(self, _root, key):
        if key not in self.keys:
            raise FileNotFoundError(key)
        return nullcontext(key)

    def CreateKey(self, _root, key):
        for up in range(key.count("\\") - 1):
            self.keys.setdefault(key.rsplit("\\", up)[0], {})
        return nullcontext(key)

    def QueryValueEx(self, key, name):
        if name not in self.keys[key]:
            raise FileNotFoundError(name)
        return self.keys[key][name], self.REG_SZ

    def QueryInfoKey(self, key):
        return sum(other.startswith(key + "\\") for other in self.keys), len(self.keys[key]), 0

    def SetValueEx(self, key, name, _reserved, _kind, text):
        self.keys[key][name] = text

    def DeleteValue(self, key, name):
        del self.keys[key][name]

    def DeleteKey(self, _root, key):
        del self.keys[key]


def test_associations_are_made_and_taken_back(monkeypatch):
    before = {CUBIN: {"": "other.program"}}
    registry = Registry(copy.deepcopy(before))
    monkeypatch.setitem(sys.modules, "winreg", registry)
    for _ in range(2):
        windows.install()
    assert registry.keys[CUBIN][""] == "sassview.binary"
    assert "pythonw.exe" in registry.keys[r"Software\Classes\sassview.binary\shell\open\command"][""]
    assert r"Software\Classes\.exe" not in registry.keys
    windows.remove()
    assert registry.keys == before
