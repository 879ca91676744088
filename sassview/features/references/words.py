"""The words for roles, links, calls, parameters and data, which the report and the window share."""

import json
import struct
from collections.abc import Iterable, Sequence
from itertools import groupby

from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.roles import Role
from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import WHOLE, Subject
from sassview.model.naming.subjects import Kind as SubjectKind
from sassview.model.pseudo.code import Code
from sassview.model.references import calls, data, synchronisation
from sassview.model.references.calls import Call, Route
from sassview.model.references.data import Datum, Storage
from sassview.model.references.pointers import Root

_MOST_WORDS, _LONGEST_STRING = 8, 200
_SMALLEST_FLOAT, _LARGEST_FLOAT = 1e-20, 1e20  # other bits are more likely an integer


def warp_numbers(role: Role) -> list[int] | None:
    return (
        None
        if role.warps is None
        else [each for each in range(role.warps.bit_length()) if role.warps >> each & 1]
    )


def warps(analysis: Analysis, role: Role) -> str:
    """Such as "warps 4–7". Without launch bounds, the last role has no known end."""
    if not (numbers := warp_numbers(role)):
        return "unknown warps"
    runs = [
        [each for _, each in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])
    ]
    texts = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    if numbers[-1] == synchronisation.MOST_WARPS - 1 and not synchronisation.block_warps(analysis):
        texts[-1] = f"{runs[-1][0]} and up"
    return f"{'warps' if numbers[1:] else 'warp'} {', '.join(texts)}"


def roles_at(analysis: Analysis, rows: Iterable[int]) -> list[str]:
    """The names of those that run any of the rows."""
    blocks = set(map(analysis.flow.block_at, rows))
    return list(
        dict.fromkeys(each.duty.value for each in synchronisation.of(analysis).roles if each.blocks & blocks)
    )


def link(found: Link) -> str:
    """Such as "8 mbarriers at 0x400–0x438"."""
    places = found.places
    if found.kind is Kind.MBARRIER and places:
        many = f"{len(places)} mbarriers at {places[0]:#x}–{places[-1]:#x}"
        return many if places[1:] else f"mbarrier at {places[0]:#x}"
    if found.kind is Kind.NAMED and places:
        return f"{found.kind} {' or '.join(map(str, places))}"
    if found.kind is Kind.TENSOR and places:
        return f"{found.kind} from column {', '.join(map(str, places[:4]))}{', …' * bool(places[4:])}"
    return found.kind.value


def doubt(found: Link) -> str:
    what = {
        Kind.TENSOR: "columns it reads",
        Kind.COPIES: "group it waits for",
        Kind.BULK: "group it waits for",
    }
    return {
        None: "",
        Doubt.WHICH: f"Unknown: which {what.get(found.kind, 'barrier it waits for')} cannot be worked out.",
        Doubt.NONE_FOUND: "Unknown: none was found here. Another function may release it.",
        Doubt.STAGES: "The number of stages is inferred from how the barriers are laid out.",
    }[found.doubt]


def route(call: Call) -> str:
    """Empty for a direct call."""
    return {
        Route.DIRECT: "",
        Route.TABLE: f"through {data.title(call.table)}, as the file initialises it",
        Route.VIRTUAL: "through a virtual table",
        Route.POINTER: "through a pointer whose value is unknown",
        Route.UNNAMED: "the file does not name it; open the cubin itself",
    }[call.route]


def call(analysis: Analysis, row: int) -> str:
    """About a call that follows the calling convention."""
    found = calls.of(analysis)[row]
    titles = [names.shorten(data.title(each.symbol), 60) for each in found.callees]
    listed = " or ".join(titles[:3]) + f" or {len(titles) - 3:,} more" * bool(titles[3:])
    how = f" ({route(found)})" if route(found) else ""
    return f"It calls {listed or 'an unknown function'}{how}. Its registers follow the calling convention."


def parameter(code: Code, number: int, within: int = WHOLE) -> str:
    whole = code.name(Subject(SubjectKind.PARAMETER, number)).text
    used = code.analysis.section.resources
    if within == WHOLE or not used or (used.parameters[number].size <= data.ADDRESS_BYTES and not within):
        return whole
    field = code.name(Subject(SubjectKind.PARAMETER, number, within)).text
    return field if field and (field != whole or not within) else f"{whole}+{within:#x}"


def roots(code: Code, found: Iterable[Root]) -> str:
    """Empty if there are none."""

    def name(root: Root) -> str:
        text = (
            data.title(root.symbol)
            if root.parameter is None
            else parameter(code, root.parameter, root.within)
        )
        return f"{text}[…]" if root.indirect else text

    return " or ".join(
        dict.fromkeys(
            map(name, sorted(found, key=lambda each: (each.symbol, each.parameter or 0, each.within)))
        )
    )


def _numbers(content: bytes) -> str:
    words = [each for (each,) in struct.iter_unpack("<I", content[: min(len(content) & ~3, 4 * _MOST_WORDS)])]
    floats = [struct.unpack("<f", each.to_bytes(4, "little"))[0] for each in words]
    if not words:
        return content.hex(" ")
    shown = ", ".join(f"{each:#x}" if each > 0xFFFF else str(each) for each in words)
    if any(words) and all(
        not word or _SMALLEST_FLOAT < abs(each) < _LARGEST_FLOAT
        for word, each in zip(words, floats, strict=True)
    ):
        shown = "as floats, " + ", ".join(f"{each:.7g}" for each in floats)
    return shown + ", …" * (len(content) > 4 * len(words))


def datum(found: Datum) -> str:
    """Its name, or a string's text."""
    if found.text is None:
        return found.title or "literal"
    return names.printable(json.dumps(names.clipped(found.text, _LONGEST_STRING), ensure_ascii=False))


def content(found: Datum) -> str:
    """What it is, and what it holds."""
    if found.storage is Storage.LITERAL:
        return f"The compiler's constants from here: {_numbers((found.content or b'')[found.offset :])}"
    kind = found.storage.value + (
        f" of {found.size:,} bytes" if found.size and found.storage is not Storage.FUNCTION else ""
    )
    if found.text is not None or found.storage in (Storage.FUNCTION, Storage.EXTERNAL, Storage.SHARED):
        return kind
    pointed: Sequence[str] = [data.title(found.pointers[at]) for at in sorted(found.pointers)]
    held = ", ".join(pointed[:_MOST_WORDS]) + ", …" * bool(pointed[_MOST_WORDS:]) or _numbers(
        found.content or bytes(min(found.size, 4))
    )
    return f"{kind}, {'at first' if found.can_change else 'holding'} {held if found.content else 'zero'}"
