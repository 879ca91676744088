"""The assignments of a CUDA C++ file, by line."""

import bisect
import re

from sassview.model.naming import assignments, cuda_text, shapes
from sassview.model.naming.assignments import Assignment, Holds, Step

_LONGEST, _LOOK_BACK = 600, 20_000  # characters of a statement; between a name's declaration and its use
_ASSIGNS = re.compile(r"(?:<<|>>|(?<![=!<>]))=(?!=)|\+\+|--")
_ASSIGNMENT = re.compile(
    r"(?:else )?(?:if ?\((?:[^()]|\([^()]*\))*\) ?)?(?P<type>[A-Za-z_][\w:<>, *]*?[ *]|)"
    r"(?P<name>[A-Za-z_]\w*(?:\.\w+)*) ?(?P<index>(?:\[[^\[\]]*\])*) ?"
    r"(?P<operator>[-+*/%&|^]|<<|>>|)=(?!=)(.+)"
)
_COUNTING = re.compile(
    r"\s*for\s*\([\w: ]*?\b(\w+)\s*=[^;,]*;\s*\1\s*<[^;]*;\s*(?:\+\+\1|\1\+\+|\1\s*\+=[^,]*)\)[\s{]*"
)
_NO_TYPES = ("return", "else", "case", "do", "goto")


def _holds(spelled: str) -> Holds | None:
    shape = cuda_text.Types().shape(re.sub(r"\b(?:static|register|constexpr)\b", "", spelled))
    if shape.pointer:
        return Holds.POINTER
    if shape.type is None:
        return None
    return Holds.TRUTH if "bool" in spelled else Holds.FLOAT if shape.type.is_float else Holds.INTEGER


class Statements:
    """Each is read when it is first asked for."""

    def __init__(self, text: str) -> None:
        self._code = cuda_text.without_directives(cuda_text.without_comments(text))
        self._starts = [0, *(each.end() for each in re.finditer("\n", self._code)), len(self._code)]
        self._found: dict[int, Assignment | None] = {}

    def get(self, line: int) -> Assignment | None:
        if line not in self._found:
            self._found[line] = self._read(line) if 0 < line < len(self._starts) else None
        return self._found[line]

    def _read(self, line: int) -> Assignment | None:
        code, start, end = self._code, self._starts[line - 1], self._starts[line]
        if end - start > _LONGEST:
            return None
        if counting := _COUNTING.fullmatch(code, start, end):
            return Assignment(counting[1], line, Step.COUNT, Holds.INTEGER, updates=True)
        first = max(code.rfind(mark, max(0, start - _LONGEST), start) for mark in ";{}") + 1
        if start - first > _LONGEST:
            return None
        last = start + len(code[start:end].rstrip())
        if not code.endswith((";", "{", "}"), 0, last):
            last = code.find(";", last, last + _LONGEST) + 1
        # The line of a condition or a loop's head is not that of the statement under it.
        if header := re.match(r"(?s).*(?:\)|\belse)[ \t]*\n(?=\s*[\w*])", code[first:last]):
            if first + header.end() > start:
                return None
            first += header.end()
        whole = code[first:last]
        parts = [" ".join(each.split()) for each in re.split("[;{}]", whole) if each.strip()]
        if len(parts) != 1 or not whole.rstrip("} \n\t").endswith(";"):
            return None
        line = bisect.bisect_right(self._starts, last - len(whole.lstrip()))
        if parts[0].startswith("return"):
            return Assignment("", line, Step.OTHER)
        found = _ASSIGNMENT.fullmatch(parts[0]) if len(_ASSIGNS.findall(parts[0])) == 1 else None
        if found is None or re.search(
            r"[(,] ?&", found[5]
        ):  # a callee may assign what it gets the address of
            return None
        spelled = found["type"] or self._declared(found["name"], bool(found["index"]), first)
        if spelled is None:
            return None
        return assignments.of(found["name"], line, found["operator"], found[5], _holds(spelled))

    def _declared(self, name: str, indexed: bool, before: int) -> str | None:
        """The type, or empty if that is unknown. None for what may lie in memory."""
        base, _, member = name.partition(".")
        earlier = self._code[max(0, before - _LOOK_BACK) : before]
        for use in reversed(list(re.finditer(rf"(?<![\w.>]){base}\s*([\[=;,)])", earlier))):
            head = re.split(r"[;{}(\n]", earlier[max(0, use.start() - 200) : use.start()])[-1]
            found = re.fullmatch(r"\s*([A-Za-z_][\w:<> ]*?[ *&]+)(?:\w+\s*(?:\[.*\]\s*)?(?:=.*)?,\s*)?", head)
            if found is None or (spelled := found[1]).split()[0] in _NO_TYPES:
                continue
            if re.search(r"__\w+__|extern|static|&", spelled.replace("__restrict__", "")):
                return None
            if indexed and (use[1] != "[" or "*" in spelled):
                return None
            vector = shapes.built_in(spelled.strip()) if member else None
            return vector.fields[0][2].spelled if vector and vector.fields else "" if member else spelled
        return None
