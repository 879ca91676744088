"""Finds out what the user wants to rename, and asks for its name."""

from functools import partial

from sassview.binary import names
from sassview.gui.panels.outline import Outline
from sassview.gui.state.cursor import Pointed
from sassview.gui.state.jobs import Job
from sassview.gui.state.names import Names
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets.prompt import Prompt
from sassview.model.naming import places
from sassview.model.naming.subjects import WHOLE, Kind, Named, Origin, Subject
from sassview.model.pseudo.code import Code
from sassview.sass import registers

_MOST_REGISTERS = 16  # of an operand that is a whole tile


def _values(code: Code, row: int, held: int, *, source: bool) -> list[Named]:
    bits = list(registers.bits(held & ~registers.CONTROL_STATE))[:_MOST_REGISTERS]
    return list(dict.fromkeys(code.value(row, bit, source=source) for bit in bits))


def _offered(code: Code, rows: range, row: int) -> list[Named]:
    analysis, life = code.analysis, code.analysis.listing.instructions[row]
    shown = [piece.subject for piece in code.line(row).pieces if piece.subject]
    read = [each.parameter for each in places.words_read(analysis).get(row, ())]
    wholes = [each.at for each in shown if each.kind is Kind.PARAMETER] + read
    wider = places.around(analysis, rows)
    first = wider[:1] if len(rows) > 1 else []
    found = [
        *map(code.name, first),
        *_values(code, row, life.writes, source=False),
        *map(code.name, shown),
        *_values(code, row, life.reads, source=True),
        *(code.name(Subject(Kind.PARAMETER, each, WHOLE)) for each in wholes if each is not None),
        *map(code.name, wider),
    ]
    return list({each.subject: each for each in found}.values())


def _meant(code: Code, rows: range, row: int, register: Pointed | None) -> list[Named]:
    """The one that was pointed at, or else the row's result. Several where that is not plain."""
    if register:
        return [code.value(register.row, register.bit, source=register.source)]
    results = _values(code, row, code.analysis.listing.instructions[row].writes, source=False)
    results = [each for each in results if not registers.PREDICATES >> each.subject.part & 1] or results
    is_plain = len(rows) == len(results) == 1 and row not in code.analysis.listing.labels_by_row
    return results if is_plain else _offered(code, rows, row)


class Renaming:
    """The steps from F2 to a stored name."""

    def __init__(self, current: OpenFunction, kept: Names, prompt: Prompt) -> None:
        self._current, self._names, self._prompt, self._job = current, kept, prompt, Job(kept)
        current.layout_changed.connect(self._job.cancel)

    def begin(self, subject: Subject | None = None, *, offer_all: bool = False) -> None:
        code, cursor = self._current.code, self._current.cursor
        if code is None or self._current.layout is None:
            return
        focus, register = self._prompt.window().focusWidget(), cursor.register
        subject = subject or (focus.subject if isinstance(focus, Outline) else None) or cursor.subject
        lit = (
            None
            if cursor.lane is None
            else registers.BIT_OF.get(self._current.layout.lanes.names[cursor.lane])
        )
        if lit is not None and register is None and code.analysis.life_ranges.live(cursor.row) >> lit & 1:
            register = Pointed(cursor.row, lit, not code.analysis.life_ranges.writes[cursor.row] >> lit & 1)
        rows, row = cursor.selection, cursor.row

        def work() -> list[Named]:
            if offer_all:
                return _offered(code, rows, row)
            return [code.name(subject)] if subject else _meant(code, rows, row, register)

        self._job.run(work, partial(self._choose, code), lambda error: self._names.said.emit(str(error)))

    def _choose(self, code: Code, offered: list[Named]) -> None:
        titles = [
            (f"{each.text}   {places.described(code.analysis, each.subject)}".strip(), each)
            for each in offered
        ]
        if len(offered) == 1:
            self._ask(code, offered[0])
        elif offered:
            self._prompt.ask(
                "Choose what to rename",
                partial(self._ask, code),
                suggest=lambda words: [each for each in titles if words.casefold() in each[0].casefold()],
            )
        else:
            self._names.said.emit("This row has nothing to name. Click a value, or select some rows.")

    def _ask(self, code: Code, named: Named) -> None:
        subject, seen = named.subject, code.chosen.get(named.subject, "")

        def accept(text: str) -> None:
            if text != (seen or named.text):
                self._names.rename(code.analysis, subject, seen, text)

        origin = f"It is named {named.origin}. " if named.text and named.origin is not Origin.PLACE else ""
        self._prompt.ask(
            f"Rename {places.described(code.analysis, subject)}",
            accept,
            names.printable(seen or named.text),
            note=origin + ("An empty name brings back the automatic one." if seen else ""),
        )
