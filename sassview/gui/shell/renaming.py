"""Finds out what the user wants to rename, and asks for its name."""

from functools import partial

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
from sassview.sass.semantics.entry import Category

_MOST_REGISTERS = 8  # of one row that are offered singly
Target = tuple[Named, ...]  # one subject, or all registers of a tile


def _values(code: Code, row: int, held: int, *, source: bool) -> list[Named]:
    bits = list(registers.bits(held & ~registers.CONTROL_STATE))[:_MOST_REGISTERS]
    return list(dict.fromkeys(code.value(row, bit, source=source) for bit in bits))


def _tiles(code: Code, row: int) -> list[Target]:
    """The operands of a tensor instruction that span several registers, the result first."""
    instruction = code.analysis.listing.instructions[row]
    mentions = instruction.form().mentions() if instruction.category is Category.TENSOR else ()
    found = []
    for _, held, written in mentions:
        if (held & registers.GPR.mask).bit_count() > 1:
            own = (code.value(row, bit, source=not written).subject for bit in registers.bits(held))
            chained = (each for subject in own for each in places.along_products(code.analysis, subject))
            found.append(tuple(dict.fromkeys(map(code.name, chained))))
    return list({frozenset(each): each for each in reversed(found)}.values())[::-1]


def _offered(code: Code, rows: range, row: int) -> list[Target]:
    analysis, instruction = code.analysis, code.analysis.listing.instructions[row]
    shown = [piece.subject for piece in code.line(row).pieces if piece.subject]
    read = [each.parameter for each in places.words_read(analysis).get(row, ())]
    wholes = [each.at for each in shown if each.kind is Kind.PARAMETER] + read
    wider = [(code.name(each),) for each in places.around(analysis, rows)]
    own = [
        *_values(code, row, instruction.writes, source=False),
        *map(code.name, shown),
        *_values(code, row, instruction.reads, source=True),
        *(code.name(Subject(Kind.PARAMETER, each, WHOLE)) for each in wholes if each is not None),
    ]
    return list(
        dict.fromkeys([*wider[: len(rows) > 1], *_tiles(code, row), *((each,) for each in own), *wider])
    )


def _meant(code: Code, rows: range, row: int, pointed: Subject | Pointed | None) -> list[Target]:
    """The one that was pointed at, or else the row's result. Several where that is not plain."""
    tiles, writes = _tiles(code, row), code.analysis.listing.instructions[row].writes
    if isinstance(pointed, Pointed):
        pointed = code.value(pointed.row, pointed.bit, source=pointed.source).subject
    if pointed:
        named = code.name(pointed)
        return [next((each for each in tiles if named in each), (named,))]
    results = _values(code, row, writes & ~registers.PREDICATES or writes, source=False)
    found = [each for each in tiles if results and results[0] in each][:1] or [(each,) for each in results]
    is_plain = len(rows) == len(found) == 1 and row not in code.analysis.listing.labels_by_row
    return found if is_plain else _offered(code, rows, row)


def _described(code: Code, target: Target) -> str:
    return places.all_described(code.analysis, [each.subject for each in target])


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

        def work() -> list[Target]:
            return _offered(code, rows, row) if offer_all else _meant(code, rows, row, subject or register)

        self._job.run(work, partial(self._choose, code), lambda error: self._names.said.emit(str(error)))

    def _choose(self, code: Code, offered: list[Target]) -> None:
        titles = [(f"{each[0].text}   {_described(code, each)}".strip(), each) for each in offered]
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

    def _ask(self, code: Code, target: Target) -> None:
        seen, first = {each.subject: code.chosen.get(each.subject, "") for each in target}, target[0]
        own = seen[first.subject]

        def accept(text: str) -> None:
            if own or text != first.text:
                self._names.rename(code.analysis, seen, text)

        origin = f"It is named {first.origin}. " if first.text and first.origin is not Origin.PLACE else ""
        note = origin + ("An empty name brings back the automatic one." if own else "")
        self._prompt.ask(f"Rename {_described(code, target)}", accept, own or first.text, note=note)
