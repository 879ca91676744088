"""Reads a kernel's parameters, and the plain structures among them, from CUDA C++.

There is no preprocessor here. Whatever a macro, a template or an attribute could change is left unknown.
"""

import functools
import re

from sassview.model.naming import shapes
from sassview.model.naming.shapes import Argument, Shape
from sassview.sass.semantics import types

_NEAR = 40  # lines between a kernel's first instruction and its declaration
_DEEPEST, _LONGEST = 8, 20_000  # of types within types; of a declaration, in characters
_NO_CODE = re.compile(
    r"""//(?:\\\n|.)*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|(?<!\w)'(?:\\.|[^'\\\n])'"""
)
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#(?:\\\n|.)*")
_QUALIFIER = re.compile(
    r"\b(?:const|volatile|mutable|struct|class|enum|typename|_*restrict_*|__grid_constant__)\b|\[\[\w*\]\]"
)
_DECLARATOR = re.compile(r"(.*?)(?<![\w:])([A-Za-z_]\w*) ?((?:\[[^\[\]]*\] ?)*)")
_NO_DATA = re.compile(r"(?:static|using|typedef|friend|template|static_assert|enum)\b")
_NO_PLAIN_LAYOUT = re.compile(r"#|\b(?:virtual|alignas|__align__|__attribute__|union|private|protected)\b")


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


@functools.lru_cache(maxsize=16)
def without_comments(text: str) -> str:
    """And without strings. Every line keeps its number."""
    return _NO_CODE.sub(_blank, text)


def without_directives(code: str) -> str:
    return _DIRECTIVE.sub(_blank, code)


def _closed(code: str, start: int) -> str | None:
    """What lies between the bracket at `start` and its partner."""
    depth = 0
    for mark in re.compile(r"[(){}]").finditer(code, start, start + _LONGEST):
        depth += 1 if mark[0] in "({" else -1
        if not depth:
            return code[start + 1 : mark.start()]
    return None


def _split(text: str) -> list[str]:
    """At the commas outside brackets, and without default values."""
    found, depth = [""], 0
    for part in re.split(r"([,<>(){}\[\]])", text):
        depth += (part in ("<", "(", "{", "[")) - (part in (">", ")", "}", "]"))
        if part == "," and not depth:
            found.append("")
        else:
            found[-1] += part
    return [" ".join(re.split("[={]", each)[0].split()) for each in found]


def _bare(spelled: str) -> str:
    return " ".join(_QUALIFIER.sub(" ", spelled).split())


class Types:
    """The types that some files define. `code` has their text, without comments."""

    def __init__(self, code: str = "") -> None:
        self._code = code
        self._known: dict[str, Shape] = {}

    def shape(self, spelled: str, depth: int = 0) -> Shape:
        bare = _bare(spelled)
        if depth > _DEEPEST:
            return Shape(spelled)
        if bare.endswith(("*", "&")):
            return shapes.pointer(spelled, self.shape(bare[:-1], depth + 1))
        if bare not in self._known:
            self._known[bare] = Shape()  # a structure may point to its own kind
            self._known[bare] = shapes.built_in(bare) or self._defined(bare, depth + 1) or Shape()
        return self._known[bare]._replace(spelled=spelled)

    def _only(self, *patterns: str) -> re.Match[str] | None:
        found = [match for pattern in patterns for match in re.finditer(pattern, self._code)]
        return found[0] if len(found) == 1 else None

    def _defined(self, bare: str, depth: int) -> Shape | None:
        name = bare.rpartition("::")[2]
        if not name.isidentifier() or name not in self._code:
            return None
        found = self._only(
            rf"\b(?P<kind>struct|class|union|enum(?:\s+class)?)\s+{name}\s*(?P<base>:[^;{{}}]*)?\{{",
            rf"\btypedef\s+(?P<kind>struct)\s*(?!\s|{name}\b)\w*\s*\{{(?=[^{{}}]*\}}\s*{name}\s*;)(?P<base>)",
            rf"\b(?P<kind>typedef)\s(?P<base>[^;{{}}]{{1,200}}?)\b{name}\s*;",
            rf"\b(?P<kind>using)\s+{name}\s*=(?P<base>[^;]{{1,200}});",
            rf"\b(?P<kind>typename|class)\s+{name}\s*[,>=](?P<base>)",  # a template's parameter may hide it
        )
        if found is None:
            return None
        kind, base = found["kind"], (found["base"] or "").lstrip(":")
        if kind in ("typedef", "using") or (kind.startswith("enum") and base):
            return self.shape(base, depth)
        if kind.startswith("enum"):
            return shapes.number(bare, types.S32)
        if kind != "struct" or base or re.search(r"#\s*pragma\s+pack", self._code):
            return None
        body = _closed(self._code, found.end() - 1)
        if body is None or "__attribute__" in self._code[found.end() + len(body) :][:40].partition(";")[0]:
            return None
        members = self._members(body, depth)
        return shapes.structure(bare, members) if members else None

    def _members(self, body: str, depth: int) -> list[Argument] | None:
        if _NO_PLAIN_LAYOUT.search(body) or re.search(r"\b(?:struct|class)\b[^;()]*\{|\}\s*\w+\s*;", body):
            return None
        count = 1
        while count:  # the bodies of methods, and default values
            body, count = re.subn(r"\{[^{}]*\}", ";", body)
        found = []
        for each in filter(None, map(str.strip, re.sub(r"\bpublic\s*:", "", body).split(";"))):
            head = each if "operator" in each else each.partition("=")[0]
            if _NO_DATA.match(each) or ("(" in head and re.search(r"\b__(?:device|host)__\b", head)):
                continue
            if "(" in head or re.search("(?<!:):(?!:)", head):  # a macro, a function's address, a bit field
                return None
            first, *further = _split(each)
            base = match[1].rstrip("*& ") if (match := _DECLARATOR.fullmatch(first)) else ""
            found += [self.argument(text, depth) for text in (first, *(f"{base} {it}" for it in further))]
        return found if all(name and shape.size for name, shape in found) else None

    def _count(self, text: str) -> int:
        if text.isidentifier() and (
            match := self._only(
                rf"#\s*define\s+{text}\b(.*)", rf"\b(?:int|unsigned|size_t)\s+{text}\s*=(.*?);"
            )
        ):
            text = match[1].strip()
        return int(text) if re.fullmatch("[1-9][0-9]{0,4}", text) else 0

    def argument(self, text: str, depth: int = 0) -> Argument:
        """At depth 0 it is a function's parameter, where an array is a pointer."""
        match = _DECLARATOR.fullmatch(text) if len(text) < 500 else None
        if (
            match is None
            or not _bare(match[1])
            or _QUALIFIER.match(match[2] + " ")
            or shapes.built_in(_bare(text))
        ):
            nested = re.search(r"\(\s*[*&](?:\s*(?:const|__restrict__))*\s*(\w*)\s*\)", text)
            return (
                Argument(nested[1], shapes.pointer("", Shape())) if nested else Argument("", self.shape(text))
            )
        shape, extents = self.shape(match[1].strip(), depth), re.findall(r"\[(.*?)\]", match[3])
        if extents and not depth:
            return Argument(match[2], shapes.pointer(f"{shape.spelled}*", shape))
        for extent in reversed(extents):
            shape = shapes.array(shape, self._count(extent.strip()))
        return Argument(match[2], shape)


def declarations(code: str, kernel: str, line: int, known: Types) -> list[list[Argument]]:
    """The parameters of each definition of that name near the line, the nearest first."""
    first = max(0, line - _NEAR)
    near = without_directives("\n".join(code.split("\n")[first : line + _NEAR]))
    found = []
    for match in re.finditer(rf"\b{re.escape(kernel)}(?:<[^;()]*>)?\)?\s*\(", near):
        inside = _closed(near, match.end() - 1)
        if inside is not None and re.match(r"\)\s*(?:noexcept\s*)?[{:]", near[match.end() + len(inside) :]):
            distance = abs(first + near.count("\n", 0, match.start()) + 1 - line)
            found.append((distance, list(map(known.argument, _split(inside)))))
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]
