"""Opens a source file at a line in the user's editor.

The path comes from a binary, so it never goes to the system's default program, which might run it.
"""

import os
import re
import subprocess
import threading
from pathlib import Path

from sassview.errors import ToolError
from sassview.toolchain import locate, shell

_ARGUMENTS = {
    **dict.fromkeys(("code", "codium", "cursor"), "--goto {file}:{line}"),
    **dict.fromkeys(("zed", "subl"), "{file}:{line}"),
    **dict.fromkeys(("clion", "kate"), "--line {line} {file}"),
    **dict.fromkeys(("gvim", "emacs", "gedit", "gnome-text-editor"), "+{line} {file}"),
    "notepad++": "-n{line} {file}",
}
_ACTIVE_IN_CMD = re.compile(r'[&|<>^%!"\r\n]')
_PLAIN = re.compile(r"[\w+=:,./\\@-]+")


def command(path: Path, line: int) -> list[str]:
    """From SASSVIEW_EDITOR; else VISUAL or EDITOR, if that is a known one; else the first installed."""
    words = shell.split(os.environ.get("SASSVIEW_EDITOR", ""), "SASSVIEW_EDITOR")
    if not words:
        preferred = [
            Path(word).stem for name in ("VISUAL", "EDITOR") for word in os.environ.get(name, "").split()[:1]
        ]
        for name in (*filter(_ARGUMENTS.__contains__, preferred), *_ARGUMENTS):
            if program := locate.on_path(name):
                words = [program, *_ARGUMENTS[name].split()]
                break
        else:
            raise ToolError(
                "No editor was found. Set SASSVIEW_EDITOR to a command such as `gvim +{line} {file}`."
            )
    words += [] if any("{file}" in word for word in words) else ["{file}"]
    # A batch file, such as VS Code's on Windows, is run by cmd; and a word with spaces is a line for a shell.
    if Path(words[0]).suffix.lower() in (".bat", ".cmd") and _ACTIVE_IN_CMD.search(str(path.absolute())):
        raise ToolError(
            f"{Path(words[0]).name} would hand {path} to cmd, which acts on its signs. "
            "Name the editor's .exe in SASSVIEW_EDITOR."
        )
    if any("{file}" in word and " " in word for word in words) and not _PLAIN.fullmatch(str(path.absolute())):
        raise ToolError(
            f"SASSVIEW_EDITOR would hand {path} to a shell, which acts on its spaces and signs. "
            """Make {file} a word of its own, as in: sh -c 'vim "$0"' {file}"""
        )
    return [word.replace("{line}", str(line)).replace("{file}", str(path.absolute())) for word in words]


def open_at(path: Path, line: int) -> None:
    words, nothing = command(path, line), subprocess.DEVNULL
    try:
        editor = subprocess.Popen(
            words, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
        )
    except OSError as error:
        raise ToolError(f"Cannot start {words[0]}: {error.strerror}. Check SASSVIEW_EDITOR.") from error
    threading.Thread(target=editor.wait, daemon=True).start()
