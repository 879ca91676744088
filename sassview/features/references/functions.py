"""The cross-references of calls, and of variables and strings, which other functions may share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sassview.binary import names
from sassview.features.references import entries, words
from sassview.features.references.entries import MOST_ENTRIES, Entry, Group
from sassview.model.callers import analysed, callers_of
from sassview.model.function import Function
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.model.references import calls, data, uses
from sassview.model.references.calls import Call, Callee, Route
from sassview.model.references.data import Datum, Storage
from sassview.toolchain.cancel import checkpoint

_WIDTH = 90
_SEARCHED_AT_ONCE = 256 << 10  # bytes of code


def _title(symbol: str) -> Line:
    return Line(names.shorten(data.title(symbol), _WIDTH))


def _target(code: Code, callee: Callee, neighbours: Sequence[Function]) -> Entry:
    if callee.row is not None:
        return Entry(
            _title(callee.symbol),
            "a subroutine",
            callee.row,
            None,
            code.analysis.listing.addresses[callee.row],
        )
    if function := next((each for each in neighbours if each.name == callee.symbol), None):
        return Entry(_title(callee.symbol), "", None, function, 0)
    return Entry(_title(callee.symbol), "not in this file's code")


def of_call(code: Code, call: Call, neighbours: Sequence[Function]) -> Group:
    found, how = [_target(code, each, neighbours) for each in call.callees[:MOST_ENTRIES]], words.route(call)
    if not found:
        return Group("Calls", f"Unknown: {how}.")
    note = f"It goes {how}." + " The address of each of these is taken." * (call.route is Route.POINTER)
    return Group(
        "Calls" if call.route is Route.DIRECT else "May call", note if how else "", found, len(call.callees)
    )


def callers_of_subroutine(code: Code, entry: int) -> Group:
    found = {
        row: each
        for row, each in calls.of(code.analysis).items()
        if any(to.row == entry for to in each.callees)
    }
    title = f"Callers of {_title(code.analysis.listing.subroutines[entry]).text}"
    return entries.group(code, title, found, remark=lambda row: words.route(found[row]))


def callers(code: Code, neighbours: Sequence[Function]) -> Group:
    if code.analysis.section.kind == "kernel":
        return Group("Callers", "A kernel is launched, and not called.")
    if (found := callers_of(code.analysis, neighbours, _SEARCHED_AT_ONCE)) is None:
        return Group("Callers", "Unknown: only a cubin records them.")
    remarks = {Route.DIRECT: "", Route.TABLE: "through a table", Route.VIRTUAL: "through a virtual table"}
    listed = [
        Entry(
            _title(each.function.name),
            remarks.get(each.route, "maybe, through a pointer"),
            None,
            each.function,
            each.address,
        )
        for each in found[:MOST_ENTRIES]
    ]
    return Group("Callers", "" if found else "None in this cubin.", listed, len(found))


def callees(code: Code, neighbours: Sequence[Function]) -> Iterator[Group]:
    """The calls of each, in the order of their first."""
    found, by_callee = calls.of(code.analysis), defaultdict[Callee | None, list[int]](list)
    for row, call in found.items():
        for each in call.callees or [None]:
            by_callee[each].append(row)
    for callee, rows in list(by_callee.items())[:MOST_ENTRIES]:
        title = f"Calls of {_title(callee.symbol).text}" if callee else "Calls of unknown functions"
        yield entries.group(
            code, title, rows, remark=lambda row: words.route(found[row]), closed=len(found) > 8
        )


def _elsewhere(name: str, others: Sequence[Function]) -> list[Entry]:
    found: list[Entry] = []
    if others:
        others[0].disassembler.prepare_all([each.section for each in others])
    for function in others:
        checkpoint()
        other = analysed(function)
        rows = [row for row, named in uses.of_data(other).items() if any(each.name == name for each in named)]
        found += [
            Entry(
                Code(other).line(row) if not at else Line(other.listing.instructions[row].text),
                _title(function.name).text,
                None,
                function,
                other.listing.addresses[row],
            )
            for at, row in enumerate(rows[: MOST_ENTRIES - len(found)])
        ]
    return found or [Entry(Line("None in this cubin."))]


def _rows_using(code: Code, datum: Datum) -> list[int]:
    def key(each: Datum) -> str | int:
        return each.name or each.offset

    return [row for row, named in uses.of_data(code.analysis).items() if key(datum) in map(key, named)]


def of_datum(code: Code, datum: Datum, neighbours: Sequence[Function]) -> Iterator[Group]:
    yield entries.group(code, f"Uses of {words.datum(datum)}", _rows_using(code, datum), words.content(datum))
    others = [each for each in neighbours if each.section is not code.analysis.section]
    if datum.storage is Storage.LITERAL or not others:
        return
    title = "Uses in other functions"
    if sum(each.code_bytes for each in others) > _SEARCHED_AT_ONCE:
        yield Group(
            title, f"Open this to search all {len(others):,}.", more=lambda: _elsewhere(datum.name, others)
        )
    else:
        yield Group(title, "", _elsewhere(datum.name, others))


def all_data(code: Code) -> Iterator[Group]:
    named = {each.name: each for found in uses.of_data(code.analysis).values() for each in found if each.name}
    for datum in list(named.values())[:MOST_ENTRIES]:
        if datum.storage not in (Storage.FUNCTION, Storage.LITERAL):
            yield entries.group(
                code, words.datum(datum), _rows_using(code, datum), words.content(datum), closed=True
            )
