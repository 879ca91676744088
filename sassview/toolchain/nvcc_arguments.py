"""nvcc's arguments, with nothing in them that its shell would act on.

nvcc runs its steps through a shell, and quotes paths only in part. So a path or a macro with such characters
goes around it: to the preprocessor in a response file, or for the source itself, by an #include.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sassview.errors import InputError, SelectionError
from sassview.toolchain import shell

_WINDOWS = os.name == "nt"
# What the shell acts on between double quotes. nvcc splits a list of paths at commas.
_ACTIVE_IN_QUOTES = re.compile(r'[%"\n,]' if _WINDOWS else r'[$`"\n\\,]')
_ACTIVE_IN_MACRO = re.compile(r'[%$`"\n]|\\(?!,)')
_PLAIN = re.compile(r"[\w+=:,./@ -]*" if not _WINDOWS else r"[\w+=:,./\\@ ~()-]*")
_RESPONSE_FILE, _WRAPPER = "preprocessor.rsp", "source.cu"
_SHORT_NAMES = {
    "--include-path": "-I",
    "--system-include": "-isystem",
    "--pre-include": "-include",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
}
_PREPROCESSOR_FLAG = re.compile(rf"({'|'.join(_SHORT_NAMES)}|-isystem|-include|-[IDU])=?(.*)", re.DOTALL)
_SPELLED_FOR_HOST = {"-isystem": "-I", "-include": "-FI"} if _WINDOWS else {}


def is_active(path: Path) -> bool:
    """Whether nvcc would let a shell act on the path, or on where it leads."""
    return bool(_ACTIVE_IN_QUOTES.search(f"{path}{path.resolve()}".replace(",", "")))


def _flags(words: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    """The preprocessor's flags by their short names, with their values. Any other word has no name."""
    rest = iter(words)
    for word in rest:
        if match := _PREPROCESSOR_FLAG.fullmatch(word):
            yield _SHORT_NAMES.get(match[1], match[1]), match[2] or next(rest, "")
        else:
            yield None, word


def _found(flag: str, value: str, source: Path) -> list[str]:
    """The compiler runs in a scratch folder, so a path is looked for here, and then beside the source."""
    found = []
    for each in [value] if os.path.exists(value) else value.split(","):
        beside = source.parent / each
        if os.path.exists(each):
            found.append(str(Path(each).absolute()))
        else:  # a header that is in neither place may be in a folder of -I
            found.append(each if flag == "-include" and not os.path.exists(beside) else str(beside))
    return found


def _for_response_file(flag: str, value: str) -> str:
    flag = _SPELLED_FOR_HOST.get(flag, flag)
    return flag + shell.join([value]) if _WINDOWS else flag + " " + re.sub(r"\W", r"\\\g<0>", value)


def prepare(words: Sequence[str], source: Path, scratch: Path) -> list[str]:
    """The flags and the source, for an nvcc that runs in `scratch`. What goes around it is written there."""
    if is_active(scratch):
        raise InputError(
            "nvcc would hand the temporary folder's path to a shell, which acts on its $, quotes or "
            "backslashes. Set TMPDIR to another folder."
        )
    direct, paths, around = [], [], []
    for flag, value in _flags(words):
        if flag is None:
            if not _PLAIN.fullmatch(value.replace("\\,", ",")):
                raise SelectionError(
                    f"nvcc would hand {value[:60]!r} to a shell, which would act on it. Leave out its "
                    "quotes, brackets and signs, or link its folder under a plain name."
                )
            direct.append(value)
        elif flag not in ("-D", "-U"):
            paths += [(flag, each) for each in _found(flag, value, source)]
        elif _ACTIVE_IN_MACRO.search(value):
            around.append((flag, value))
        else:
            direct += [flag, value]
    # nvcc puts a backslash before an apostrophe, which then stays in the path.
    if any(_ACTIVE_IN_QUOTES.search(path) or "'" in path for _, path in paths):  # all, to keep their order
        # nvcc names its own header after the response file, and the user's headers need it before.
        around += [("-include", "cuda_runtime.h"), *paths]
    else:
        direct += [word for each in paths for word in each]
    if around:
        text = "\n".join(_for_response_file(*each) for each in around)
        (scratch / _RESPONSE_FILE).write_bytes(os.fsencode(text))
        direct += ["-Xcompiler", f"@{_RESPONSE_FILE}"]
    # nvcc names its files after the source, and would take one that starts with a dash for a flag.
    if not (is_active(source) or source.name.startswith("-")):
        return [*direct, str(source)]
    if re.search(r'["\n]', str(source)):
        raise InputError(
            f"nvcc cannot compile {source.name!r}, because its path has a double quote or a line break. "
            "Rename the file or its folder."
        )
    (scratch / _WRAPPER).write_bytes(os.fsencode(f'#include "{source}"\n'))
    return [*direct, _WRAPPER]
