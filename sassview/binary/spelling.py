"""Tells whether a name that a tool printed is a function's.

NVIDIA's demangler, GNU's and LLVM's each spell one symbol in their own way: `f<(int)3, (bool)1>(T1 *)`,
`void f<3, true>(float*)`, and before CUDA 11.4 `f<int=3, bool=1>`.
"""

import functools
import re
from collections import Counter
from typing import NamedTuple

from sassview.binary import names

_LONGEST = 1 << 17
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r" \[with .*|\[abi:\w+\]|\b_INTERNAL_\w+::", ""),
        (r"(?:\(anonymous namespace\)|<unnamed>|\{anonymous\}|\b_GLOBAL__N_\w+)::", ""),
        (r"\b(?:const|volatile|__restrict__|restrict|struct|class|enum)\b", ""),
        (r"\boperator ?(?:\(\)|\[\]|[-+*/%^&|~!=<>]{1,3}?(?=[(<]|$))", "operator_"),
        (r"'(lambda|unnamed)(\d{0,9})'", lambda found: f"{found[1]}#{int(found[2] or -1) + 2}"),
        (r"[{\[]unnamed type(?:#| \(instance )(\d+)\)?[}\]]", r"unnamed#\1"),
        (r"[{\[]lambda(?=[(<])", "lambda"),
        (r"\)(?:#| \(instance )(\d+)\)?[}\]]", r")#\1"),
        (r"(?<=[<,])[\w: ]{1,200}=(?=-?\d)", ""),
        (r"\((?:[\w: ]|<[^()]{0,400}>){1,200}\)(?=-?\d)", ""),  # a cast
        (r"(?<=[<,]) ?&\(((?:[^()]|\([^()]*\)){1,2000})\)", r"\1"),  # the address of a function
        (r"(?<=[<,]) ?&(?=\w)", ""),
        (r"\btrue\b", "1"),
        (r"\bfalse\b", "0"),
        (r"\bnullptr_t\b|\bdecltype\(nullptr\)", "nullptr_t"),
        (r"\bstd::nullptr_t", "nullptr_t"),
        (r"\b(\d+)[uUlL]+\b", r"\1"),
    )
]
_TOKEN = re.compile(r"[\w$.]+|::|\S")
_PLACEHOLDER = re.compile(r"\bT\d+\b")


class Spelling(NamedTuple):
    """A name, without what the tools disagree on."""

    path: tuple[str, ...]  # its namespaces and classes, and itself
    key: str  # the same with template arguments
    parameters: tuple[str, ...] | None
    words: Counter[str]  # all of them, with those that the key leaves out

    @property
    def stem(self) -> str:
        return self.path[-1] if self.path else ""


def _last_name(tokens: list[str]) -> list[str]:
    """Without a return type. Template arguments are one token each."""
    at = len(tokens)
    while at:
        at -= 1
        if not tokens[at].startswith(("<", "#", "::")) and tokens[at - 1 : at] != ["::"]:
            break
    return tokens[at:]


def _skeleton(tokens: list[str]) -> list[str]:
    """Drops the parameters of functions, and the types that they return."""
    levels: list[tuple[str, list[str]]] = [("", [])]  # the finished arguments, and the tokens of the next
    skipping = 0
    for token in tokens:
        done, current = levels[-1]
        if skipping or token == "(":
            if not skipping:
                current[:] = _last_name(current)
            skipping += (token == "(") - (token == ")")
        elif token == "<":
            levels.append(("", []))
        elif token == "," and levels[1:]:
            levels[-1] = done + "".join(current) + ",", []
        elif token == ">" and levels[1:]:
            levels.pop()
            levels[-1][1].append(f"<{done}{''.join(current)}>".replace(",>", ">").replace(",,", ","))
        elif current and (token == "#" or current[-1] == "#"):
            current += [token] if token == "#" else [current.pop() + token]
        else:
            current.append(token)
    return _last_name(levels[0][1]) + ["<...>"] * bool(levels[1:])


@functools.lru_cache(maxsize=1 << 12)
def of(name: str) -> Spelling:
    """`name` may be mangled."""
    text = names.demangle(name.strip())[:_LONGEST].replace("…", "...")
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    text, tokens = text.strip(), _TOKEN.findall(text)
    skeleton = _skeleton(tokens)
    listed = text.endswith(")") and "..." not in text
    return Spelling(
        tuple(each for each in skeleton if each[0] not in "<#:"),
        "".join(skeleton),
        tuple(each.replace(" ", "") for each in names.parameter_types(text) if each != "void")
        if listed
        else None,
        Counter(each for each in tokens if each.isidentifier() and not _PLACEHOLDER.match(each)),
    )


def distance(printed: Spelling, own: Spelling) -> tuple[int, ...] | None:
    """None if `printed` names another function. Among several that it may name, the least is meant."""
    if own.path[-len(printed.path) :] != printed.path:
        return None
    if "..." in printed.key:  # someone shortened it
        start = printed.key.partition("...")[0].rstrip("<,")
        return (2,) if start in own.key else None
    if "<" in own.key and "<" not in printed.key:  # `--demangle simple`, or an assert's message
        return (1,)
    if not own.key.endswith(printed.key):
        return None
    differ = None not in (printed.parameters, own.parameters) and printed.parameters != own.parameters
    if differ and "<" not in own.key and "#" not in "".join(own.parameters or ()):
        return None  # an overload. In a template, NVIDIA's demangler leaves the parameters as T1, T2
    counts = abs(len(printed.parameters or ()) - len(own.parameters or ())) if differ else 0
    extra = (own.words - printed.words).total() if printed.parameters is not None else 0
    return 0, len(own.path) - len(printed.path), differ, (printed.words - own.words).total(), counts, extra
