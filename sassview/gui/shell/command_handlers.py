"""The handlers of menu commands that have to ask the user for something, or need several steps."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLineEdit, QTextEdit

from sassview.binary import names
from sassview.errors import OutputError
from sassview.features.export import copied_text, listing_text
from sassview.features.search import query, search
from sassview.gui.shell.tab import FileTab
from sassview.model.function import Function

_SUGGESTIONS = 50


def copy(tab: FileTab, *, lanes: bool = False) -> None:
    if isinstance(focus := tab.focusWidget(), QTextEdit | QLineEdit):
        focus.copy()
        return
    if (selected := getattr(focus, "selected_text", None)) is not None:
        QGuiApplication.clipboard().setText(selected)
        return
    layout, rows, values = tab.document.current.layout, tab.document.cursor.selection, tab.preferences.values
    if layout is None:
        return
    form = (
        listing_text.LaneForm(values.lanes)
        if lanes and values.lanes in tuple(listing_text.LaneForm)
        else None
    )
    options = listing_text.TextOptions(
        form, "encoding" in values.columns, "control" in values.columns, columns=values.columns
    )
    lines = copied_text.lines(layout.study, rows, tab.code.reading, options, hide_folded=values.hide_folded)
    tab.job.run(lambda: "".join(line + "\n" for line in lines), QGuiApplication.clipboard().setText)


def go_to(tab: FileTab) -> None:
    def go(place: str) -> None:
        if candidates := tab.navigator.go_to(place):
            tab.prompt.ask(
                f"{len(candidates):,} functions have that name. Choose one",
                lambda function: tab.navigator.go_into(function, search.split_place(place)[1]),
                suggest=partial(_candidates, candidates),
            )

    if named := tab.navigator.named_places():
        tab.prompt.ask(
            "Go to one of your names, an address, a label, or kernel+0x1a0",
            go,
            suggest=partial(_places, sorted(named)),
        )
    else:
        tab.prompt.ask("Go to an address, a label, or kernel+0x1a0", go)


def _places(known: list[str], words: str) -> list[tuple[str, str]]:
    """What was typed comes first if it is a whole name, or starts like an address."""
    typed = words.strip()
    found = [each for each in known if typed.casefold() in each.casefold()][:_SUGGESTIONS]
    ordered = [typed, *found] if typed in known or typed[:1].isdigit() else [*found, typed]
    return [(each, each) for each in dict.fromkeys(ordered) if each]


def _candidates(functions: list[Function], words: str) -> list[tuple[str, Function]]:
    """With parameters and cubins, since overloads and copies differ in nothing else."""
    several = len({function.cubin for function in functions}) > 1
    return [
        (f"{f.demangled}   {f.cubin if several else f.arch}", f)
        for f in query.matching(functions, words)[:_SUGGESTIONS]
    ]


def _suggestions(functions: list[Function], words: str) -> list[tuple[str, Function]]:
    found = query.matching(functions, words)
    if words:  # a short name that has the words is most likely the one that is meant
        found.sort(key=lambda function: len(function.demangled))
    return [(f"{names.shorten(f.demangled, 110)}   {f.arch}", f) for f in found[:_SUGGESTIONS]]


def quick_open(tab: FileTab) -> None:
    """Offers the listed functions at once, and the other architectures' as soon as they are read."""
    document = tab.document
    binary, offered = document.file.binary, list(document.functions.listed)

    def read() -> list[Function]:
        others = (
            [f for f in binary.functions() if f.section.arch.plain != document.functions.arch]
            if binary
            else []
        )
        for function in others:
            query.searchable(function)
        return sorted(others, key=lambda function: -function.section.arch.sm)

    def add(others: list[Function]) -> None:
        offered[:] = dict.fromkeys([*document.functions.listed, *others])
        tab.prompt.refresh()

    tab.prompt.ask(
        "Open a function by part of its name", document.show_anywhere, suggest=partial(_suggestions, offered)
    )
    tab.job.run(read, add)


def compare_with_file(tab: FileTab) -> None:
    name, _ = QFileDialog.getOpenFileName(tab, "Compare With", str(tab.document.file.request.path.parent))
    if name:
        tab.code.compare.with_file(Path(name))


def attach_profile(tab: FileTab) -> None:
    folder = str(tab.document.file.request.path.parent)
    name, _ = QFileDialog.getOpenFileName(
        tab, "Attach a Profile", folder, "Profiles (*.ncu-rep *.ncu-repz *.ncu-rep.* *.csv);;All files (*)"
    )
    if name:
        tab.document.profile.attach(Path(name))


def attach_log(tab: FileTab) -> None:
    name, _ = QFileDialog.getOpenFileName(
        tab, "Attach a Log of compute-sanitizer", str(tab.document.file.request.path.parent)
    )
    if name:
        tab.document.stop.attach_log(Path(name))


def compare_with_function(tab: FileTab) -> None:
    """Offers the functions of every architecture in the file being compared, or else in this file."""
    pane, function = tab.code.compare, tab.document.current.function
    binary = pane.other_binary if tab.code.comparing and pane.other_binary else tab.document.file.binary
    assert binary is not None
    assert function is not None

    def choose(other: Function) -> None:
        pane.with_study(binary.path.name, other.study, keep_file=binary is pane.other_binary)

    def ask(functions: list[Function]) -> None:
        tab.prompt.ask(
            f"Compare with a function of {names.printable(binary.path.name)}",
            choose,
            suggest=partial(_suggestions, functions),
        )

    tab.job.run(
        lambda: [f for f in binary.functions() if f is not function],
        ask,
        lambda error: tab.said.emit(str(error)),
    )


def edit_note(tab: FileTab) -> None:
    tab.bookmarks.reload()
    current, write = tab.bookmarks.by_row.get(tab.document.cursor.row, ""), tab.bookmarks.writer()
    tab.prompt.ask("Note on this instruction", lambda note: write(note.strip() or None), current)


def toggle_bookmark(tab: FileTab) -> None:
    tab.bookmarks.reload()
    current = tab.bookmarks.by_row.get(tab.document.cursor.row)
    if current:  # it has a note, which one keystroke must not delete
        edit_note(tab)
        return
    try:
        tab.bookmarks.write("" if current is None else None)
    except OutputError as error:
        tab.said.emit(str(error))
