"""Edits the lists in mimeapps.list, and leaves every other line as the user wrote it."""

DEFAULTS = "[Default Applications]"
ADDED = "[Added Associations]"


def _find(lines: list[str], section: str, kind: str) -> int | None:
    current = ""
    for at, line in enumerate(lines):
        if line.startswith("["):
            current = line.strip()
        elif current == section and line.partition("=")[0].strip() == kind:
            return at
    return None


def get(text: str, section: str, kind: str) -> list[str]:
    lines = text.splitlines()
    at = _find(lines, section, kind)
    return [] if at is None else list(filter(None, map(str.strip, lines[at].partition("=")[2].split(";"))))


def put(text: str, section: str, kind: str, launchers: list[str]) -> str:
    lines = text.splitlines()
    entry = [f"{kind}={';'.join(launchers)};"] if launchers else []
    headers = [line.strip() for line in lines]
    if (at := _find(lines, section, kind)) is not None:
        lines[at : at + 1] = entry
    elif section in headers:
        at = headers.index(section) + 1
        lines[at:at] = entry
    elif entry:
        lines += [section, *entry]
    return "".join(f"{line}\n" for line in lines)
