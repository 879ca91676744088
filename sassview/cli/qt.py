"""Loads Qt's core."""

import builtins


def load() -> None:
    """Before any thread starts: PySide aborts if another one imports a module while it starts up."""
    import PySide6.QtCore  # noqa: F401

    # For `from __feature__`, which nothing here uses, PySide would read the source of each later import.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
