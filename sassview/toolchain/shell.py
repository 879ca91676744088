"""Splits and quotes the words of a command, by the rules of the user's own system."""

import importlib.util
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from sassview.errors import SelectionError

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def split(text: str, what: str) -> list[str]:
    """`what` names the text in an error, such as "flags"."""
    windows = sys.platform == "win32"
    if windows:  # a backslash escapes only in front of a double quote
        text = re.sub(r'(\\+)("?)', lambda run: run[0] if run[2] else run[1] * 2, text)
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.quotes = True, "", '"' if windows else "'\""
    try:
        return list(words)
    except ValueError as error:
        raise SelectionError(
            f"The {what} cannot be split: {str(error).lower()}. Check their quotes."
        ) from None


def join(words: Iterable[object]) -> str:
    """A line that the user can paste into a terminal."""
    if sys.platform == "win32":
        return " ".join(_quoted_for_windows(str(word)) for word in words)
    return join_for_sh(words)


def join_for_sh(words: Iterable[object]) -> str:
    """A line for a POSIX shell, whichever system writes it."""
    return shlex.join(map(str, words))


def install_command(package: str, *options: str) -> str:
    """The line that installs a package beside this sassview. `options` are pip's, such as "--upgrade"."""
    prefix, request = Path(sys.prefix), ["install", *options, package]
    if (prefix / "pipx_metadata.json").exists():
        # An injected package outlives `pipx reinstall`, but only pip takes options.
        how = ["runpip", prefix.name, *request] if options else ["inject", prefix.name, package]
        return join(["pipx", *how])
    pip = join([sys.executable, "-m", "pip", *request])
    if importlib.util.find_spec("pip"):
        return pip
    made = prefix / "pyvenv.cfg"
    if made.exists() and re.search(rb"(?m)^uv ?=", made.read_bytes()):
        return join(["uv", "pip", "install", "--python", sys.executable, *options, package])
    return f"{join([sys.executable, '-m', 'ensurepip'])} && {pip}"


def _quoted_for_windows(word: str) -> str:
    # subprocess.list2cmdline would leave &, | and brackets bare, for cmd and PowerShell to act on.
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', lambda run: run[1] * 2 + (run[2] and '\\"'), word) + '"'
