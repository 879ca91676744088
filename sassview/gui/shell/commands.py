"""Every command of the menus, with its keys. The menus and the toolbar are made from this table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sassview.features.export.reading import Form
from sassview.gui.shell import command_handlers, welcome
from sassview.gui.shell.command import Command, Window
from sassview.gui.shell.tab import FileTab
from sassview.gui.state.position import View
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Overlay, Place

if TYPE_CHECKING:
    from sassview.gui.graph.graph_pane import GraphPane


def _unlisted(*commands: Command) -> list[Command]:
    """For what a control in sight does too, and for the reverse of a listed command."""
    return [replace(each, listed=False) for each in commands]


def _example(job: welcome.Example) -> Command:
    return Command(f"Example: {job.title}", lambda window: window.open_soon(job.request))


def _on_tab(
    text: str,
    run: Callable[[FileTab], object],
    *keys: str,
    icon: str = "",
    needs_code: bool = True,
    checked: Callable[[FileTab], bool] | None = None,
) -> Command:
    return Command(
        text,
        lambda window: window.tab and run(window.tab),
        keys,
        icon,
        lambda window: (
            window.tab is not None and (window.tab.document.current.layout is not None or not needs_code)
        ),
        (lambda window: window.tab is not None and checked(window.tab)) if checked else None,
    )


def _mode(text: str, mode: View, key: str) -> Command:
    return _on_tab(
        text,
        lambda tab: tab.code.set_mode(mode),
        key,
        icon=mode,
        needs_code=False,
        checked=lambda tab: tab.code.mode is mode,
    )


def _choice(text: str, setting: str, value: str, *keys: str) -> Command:
    return Command(
        text,
        lambda window: window.preferences.set(**{setting: value}),
        keys,
        checked=lambda window: getattr(window.preferences.values, setting) == value,
    )


def _form(text: str, form: Form) -> Command:
    return _on_tab(
        text, lambda tab: tab.preferences.set(code=form.value), checked=lambda tab: tab.code.form is form
    )


def _in_slice(text: str, run: Callable[[FileTab], object], *keys: str) -> Command:
    return replace(
        _on_tab(text, run, *keys),
        enabled=lambda window: bool(window.tab and window.tab.code.slice.rows is not None),
    )


def _column(text: str, name: str, *keys: str) -> Command:
    def toggle(window: Window) -> None:
        chosen = window.preferences.values.columns  # in the order of ticking: the graph shows the last
        window.preferences.set(
            columns=[c for c in chosen if c != name] if name in chosen else [*chosen, name]
        )

    return Command(text, toggle, keys, checked=lambda window: name in window.preferences.values.columns)


def _overlay(overlay: Overlay) -> Command:
    command = _column(overlay.title, overlay.name)
    if Place.LISTING in overlay.always:
        return replace(command, enabled=lambda window: False, checked=lambda window: True)
    return command


def columns_menu() -> list[Command | None]:
    return [*map(_overlay, registry.offered(Place.LISTING).values()), None, *TEXT_COLUMNS]


def _landmark(name: str, key: str) -> list[Command]:
    return [
        _on_tab(f"Next {name.title()}", lambda tab: tab.navigator.landmark(name, 1), key),
        *_unlisted(
            _on_tab(f"Previous {name.title()}", lambda tab: tab.navigator.landmark(name, -1), f"Shift+{key}")
        ),
    ]


def _in_graph(text: str, run: Callable[["GraphPane"], object], key: str) -> Command:
    return replace(
        _on_tab(text, lambda tab: run(tab.code.graph), key),
        enabled=lambda window: bool(
            window.tab and window.tab.document.current.layout and window.tab.code.mode is not View.LISTING
        ),
    )


def _in_comparison(text: str, way: int, key: str) -> Command:
    return replace(
        _on_tab(text, lambda tab: tab.code.compare.view.step(way), key),
        enabled=lambda window: bool(window.tab and window.tab.code.comparing),
    )


def _colouring(text: str, value: str, key: str) -> Command:
    """Its key goes back to the colours of the pressure."""
    plain = _choice(text, "bar_colours", value, key)
    assert plain.checked is not None
    chosen = plain.checked
    return replace(
        plain, run=lambda window: window.preferences.set(bar_colours="pressure" if chosen(window) else value)
    )


def _focus_filter(tab: FileTab) -> None:
    tab.show_table()
    tab.functions.filter.setFocus()
    tab.functions.filter.selectAll()


OPEN = Command("&Open…", lambda window: window.ask_for_files(), ("Ctrl+O",), "open")
RECENT = Command("Open &Recent", lambda window: None)
COLUMNS = Command("Colu&mns", lambda window: None)
TEXT_COLUMNS = (_column("&Encodings", "encoding", "H"), _column("Control &Bits", "control", "C"))
EXPORT = _on_tab("&Export…", lambda tab: tab.export.present(), "Ctrl+E", icon="export")
MODES = (
    _mode("&Listing", View.LISTING, "Ctrl+1"),
    _mode("&Graph", View.GRAPH, "Ctrl+2"),
    _mode("S&plit", View.BOTH, "Ctrl+3"),
)
SOURCE = _on_tab(
    "S&ource",
    lambda tab: tab.code.toggle_source(),
    "Ctrl+4",
    icon="source",
    needs_code=False,
    checked=lambda tab: tab.code.has_source,
)
COPY = _on_tab("&Copy", command_handlers.copy, "Ctrl+C", needs_code=False)
COPY_LANES = _on_tab(
    "Copy with &Life Ranges", lambda tab: command_handlers.copy(tab, lanes=True), "Ctrl+Shift+C"
)
SWITCH = _on_tab("&Switch Listing and Graph", lambda tab: tab.code.switch(), "Space")
PEAK = _on_tab("Register &Peak", FileTab.go_to_peak, "P", icon="peak")
MAIN_LOOP = _on_tab("Ma&in Loop", lambda tab: tab.navigator.main_loop(), "L", icon="loop")
TIMELINE = _on_tab("&Timeline", lambda tab: tab.answers.show_timeline(), "Ctrl+T", icon="timeline")
RUN = _on_tab("Ru&n", lambda tab: tab.answers.show_run().run(), "Ctrl+Return", icon="run")
ACCESS = _on_tab("&Access", lambda tab: tab.answers.show_access(), "Ctrl+M", icon="lanes")
BACK = replace(
    _on_tab("&Back", lambda tab: tab.navigator.back(), "Alt+Left", "Backspace", icon="back"),
    enabled=lambda window: bool(window.tab and window.tab.navigator.past),
)
FORWARD = replace(
    _on_tab("&Forward", lambda tab: tab.navigator.forward(), "Alt+Right", icon="forward"),
    enabled=lambda window: bool(window.tab and window.tab.navigator.future),
)
FIND = _on_tab("&Find", lambda tab: tab.search.present(), "Ctrl+F", "/", icon="search")
FOLLOW = _on_tab("Follow Branch or &Call\tEnter", lambda tab: tab.navigator.follow())
REFERENCES = _on_tab("Cross-references", lambda tab: tab.answers.show_references(), "X")
SCRIPT = _on_tab("Stop Here in cuda-&gdb…", lambda tab: tab.side.panel("Debug").write_script())
BREAKPOINT = _on_tab("Toggle Break&point", lambda tab: tab.answers.stepper().toggle_breakpoint(), "F9")
MARKS = (
    _on_tab("Toggle &Bookmark", command_handlers.toggle_bookmark, "M"),
    _on_tab("Edit &Note…", command_handlers.edit_note, "N"),
)
SLICES = (
    _on_tab("Where It Comes From", lambda tab: tab.code.slice.toggle(forward=False), "<", ","),
    _on_tab("Where It Goes", lambda tab: tab.code.slice.toggle(forward=True), ">", "."),
    replace(
        _in_slice(
            "Fold Rows outside the Slice", lambda tab: tab.code.slice.fold(not tab.code.slice.folding), "Z"
        ),
        checked=lambda window: bool(window.tab and window.tab.code.slice.folding),
    ),
    _in_slice("Clear the Slice\tEsc", lambda tab: tab.code.slice.clear()),
)
RENAME = _on_tab("&Rename…", lambda tab: tab.renaming.begin(), "F2")
RENAME_OTHER = _on_tab("Rename in T&his Row…", lambda tab: tab.renaming.begin(offer_all=True), "Shift+F2")
UNDO = replace(
    _on_tab("Un&do Renaming", lambda tab: tab.names.undo(), "Ctrl+Z"),
    enabled=lambda window: bool(window.tab and window.tab.names.can_undo),
)
REDO = replace(
    _on_tab("Red&o Renaming", lambda tab: tab.names.redo(), "Ctrl+Shift+Z", "Ctrl+Y"),
    enabled=lambda window: bool(window.tab and window.tab.names.can_redo),
)
FOLDS = (
    _in_graph("Unfold Region", lambda pane: pane.unfold(), "]"),
    _in_graph("Fold Region", lambda pane: pane.fold(), "["),
    _in_graph("Show Region Alone", lambda pane: pane.isolate(), "I"),
)

# None is a separator.
MENUS: Mapping[str, Sequence[Command | None]] = {
    "&File": [
        OPEN,
        RECENT,
        Command("Open &Pasted Text", lambda window: window.open_pasted(), ("Ctrl+V",)),
        Command("Open &Folder…", lambda window: window.ask_for_folder()),
        _on_tab("Re&load", lambda tab: tab.document.file.reload(), "F5", needs_code=False),
        None,
        _on_tab("Compare &With…", command_handlers.compare_with_file, "Ctrl+D"),
        _on_tab("Compare with F&unction…", command_handlers.compare_with_function, "Ctrl+Shift+D"),
        replace(
            _on_tab(
                "Compare with Previous &Build", lambda tab: tab.code.compare.with_previous_build(), "Ctrl+B"
            ),
            enabled=lambda window: bool(window.tab and window.tab.document.current.previous),
        ),
        None,
        EXPORT,
        None,
        _on_tab("&Close Tab", lambda tab: tab.closing.emit(), "Ctrl+W", needs_code=False),
        Command("&Quit", lambda window: window.close(), ("Ctrl+Q",)),
    ],
    "&Edit": [
        UNDO,
        REDO,
        None,
        COPY,
        COPY_LANES,
        _on_tab("Select &All", FileTab.select_all, "Ctrl+A"),
        None,
        FIND,
        _on_tab("Find in F&ile", FileTab.find_in_file, "Ctrl+Shift+F", needs_code=False),
        *_unlisted(
            _on_tab("Find Next", lambda tab: tab.search.step(1), "F3"),
            _on_tab("Find Previous", lambda tab: tab.search.step(-1), "Shift+F3"),
        ),
        None,
        RENAME,
        RENAME_OTHER,
        *MARKS,
        None,
        _on_tab("Filter F&unctions", _focus_filter, "Ctrl+L", needs_code=False),
        Command("Pre&ferences…", lambda window: window.show_preferences(), ("Ctrl+,",)),
    ],
    "&View": [
        *MODES,
        SOURCE,
        _on_tab("PT&X", FileTab.show_ptx),
        SWITCH,
        None,
        *_unlisted(
            _form("Code: SASS", Form.SASS),
            _form("Code: SASS and Pseudo-code", Form.BOTH),
            _form("Code: Pseudo-code", Form.PSEUDO),
        ),
        _on_tab("Switch SASS and Pseudo-code", lambda tab: tab.code.next_form(), "E"),
        Command(
            "Hide Folded Rows",
            lambda window: window.preferences.set(hide_folded=not window.preferences.values.hide_folded),
            ("Shift+E",),
            checked=lambda window: window.preferences.values.hide_folded,
        ),
        *_unlisted(
            _choice("Lanes: &Count", "lanes", "count", "1"),
            _choice("Lanes: &Narrow", "lanes", "narrow", "2"),
            _choice("Lanes: &Wide", "lanes", "wide", "3"),
            _colouring("Colour by Grou&p", "groups", "V"),
            _colouring("Colour by Next &Use", "next-use", "U"),
        ),
        COLUMNS,
        None,
        _on_tab("Zoom &In", lambda tab: tab.code.active_view.zoom(1), "+", "=", "Ctrl++", "Ctrl+="),
        _on_tab("Zoom &Out", lambda tab: tab.code.active_view.zoom(-1), "-", "Ctrl+-"),
        _on_tab("&Fit", lambda tab: tab.code.active_view.fit(), "0", "Ctrl+0"),
        *FOLDS,
        None,
        _on_tab(
            "Panels on the &Right",
            lambda tab: tab.arrangement.flip(),
            needs_code=False,
            checked=lambda tab: tab.arrangement.on_right,
        ),
        Command("Reset Layout", lambda window: window.reset_layout()),
        *_unlisted(
            _choice("System &Theme", "theme", "system"),
            _choice("Light T&heme", "theme", "light"),
            _choice("&Dark Theme", "theme", "dark"),
        ),
    ],
    "&Go": [
        BACK,
        FORWARD,
        FOLLOW,
        REFERENCES,
        _on_tab(
            "Cross-references of the Function", lambda tab: tab.answers.show_references(whole=True), "Shift+X"
        ),
        None,
        _on_tab("F&unction…", command_handlers.quick_open, "Ctrl+P", needs_code=False),
        _on_tab("&Address or Label…", command_handlers.go_to, "G", "Ctrl+G"),
        MAIN_LOOP,
        PEAK,
        _on_tab("Next Book&mark", lambda tab: tab.navigator.step(sorted(tab.bookmarks.by_row), 1), "Ctrl+F2"),
        None,
        _in_comparison("Next Change", 1, "F7"),
        *_unlisted(_in_comparison("Previous Change", -1, "Shift+F7")),
        *_landmark("spill", "S"),
        *_landmark("barrier", "B"),
        *_landmark("global access", "A"),
        *_landmark("tensor instruction", "T"),
        *_unlisted(
            _on_tab("Summary", lambda tab: tab.show_panel("Summary"), "R"),
            _on_tab("Outline", lambda tab: tab.show_panel("Outline"), "O"),
            _on_tab("Next Panel", FileTab.focus_next_panel, "F6"),
        ),
    ],
    "&Analyse": [
        *SLICES,
        _in_slice("Next Row of the Slice", lambda tab: tab.code.slice.step(1), "J"),
        *_unlisted(_in_slice("Previous Row of the Slice", lambda tab: tab.code.slice.step(-1), "K")),
        None,
        TIMELINE,
        ACCESS,
        _on_tab("&Occupancy", lambda tab: tab.show_panel("Occupancy")),
        _on_tab("&Sweep…", lambda tab: tab.answers.show_sweep()),
        None,
        _on_tab("&Profile", lambda tab: tab.answers.show_profile()),
        _on_tab("Attach P&rofile…", command_handlers.attach_profile),
        None,
        replace(
            _on_tab("&Crash", lambda tab: tab.answers.show_crash()),
            enabled=lambda window: bool(window.tab and window.tab.document.stop.crash),
        ),
        replace(
            _on_tab("Repla&y the Crash", lambda tab: tab.answers.replay()),
            enabled=lambda window: bool(window.tab and window.tab.document.stop.places),
        ),
        _on_tab("Attach Sanitizer &Log…", command_handlers.attach_log),
    ],
    "&Debug": [
        RUN,
        _on_tab("&Run under cuda-gdb…", lambda tab: tab.answers.show_debugger().command.setFocus()),
        BREAKPOINT,
        None,
        _on_tab("&Continue", lambda tab: tab.answers.stepper().move_on("continue"), "F8"),
        _on_tab("Step &Instruction", lambda tab: tab.answers.stepper().move_on("instruction"), "F11"),
        _on_tab("Step &Line", lambda tab: tab.answers.stepper().move_on("line"), "F10"),
        _on_tab("Run to C&ursor", lambda tab: tab.answers.stepper().run_to_cursor(), "Ctrl+F10"),
        _on_tab("Step &Back", lambda tab: tab.answers.show_run().move_on("instruction", -1), "Shift+F11"),
        *_unlisted(
            _on_tab("Step Back a Line", lambda tab: tab.answers.show_run().move_on("line", -1), "Shift+F10"),
            _on_tab("Run Backwards", lambda tab: tab.answers.show_run().move_on("continue", -1), "Shift+F8"),
        ),
        _on_tab("Interrup&t", lambda tab: tab.answers.stepper().interrupt()),
        _on_tab("&Stop Debugging", lambda tab: tab.answers.stepper().stop()),
        None,
        _on_tab("Why Is My Breakpoint Not &Hit?", lambda tab: tab.show_panel("Debug"), "D"),
        SCRIPT,
    ],
    "&Help": [
        Command("Find a &Command…", lambda window: window.show_palette(), ("Ctrl+Shift+P",)),
        Command("&Guide", lambda window: window.show_help(0), ("F1",)),
        Command("&Keys", lambda window: window.show_help(1), ("?",)),
        Command("G&lossary", lambda window: window.show_help(2)),
        None,
        *map(_example, welcome.OFFERED),
        None,
        Command("&About", lambda window: window.show_help(3)),
    ],
}
# Other words by which the palette finds a command.
SYNONYMS = {
    "Code: Pseudo-code": "pseudocode decompile",
    "Where It Comes From": "backward slice definition",
    "Cross-references": "xrefs uses barrier arrivals waits",
    "Cross-references of the Function": "xrefs callers callees strings constants parameters roles",
    "Where It Goes": "forward slice uses",
    "Open…": "crash core dump profile report library",
    "Compare With…": "diff",
    "Compare with Function…": "diff",
    "Compare with Previous Build": "diff",
    "Export…": "save png svg picture",
    "Rename…": "name variable value parameter label loop region",
    "Address or Label…": "go to name",
    "Find": "search",
    "Find in File": "search grep",
    "Timeline": "timing cycles limit slow",
    "Run": "cpu emulate race hazard sanitizer step",
    "Access": "memory bank conflicts coalescing",
    "Sweep…": "compiler flags maxrregcount",
    "Attach Profile…": "nsight ncu",
    "Attach Sanitizer Log…": "crash memcheck racecheck",
    "Split": "both listing graph",
    "Guide": "manual tutorial",
}
TOOLBAR = (
    OPEN,
    BACK,
    FORWARD,
    None,
    *MODES,
    SOURCE,
    None,
    FIND,
    MAIN_LOOP,
    PEAK,
    None,
    TIMELINE,
    ACCESS,
    RUN,
    None,
    EXPORT,
)
CONTEXT_MENU = (
    *SLICES,
    None,
    COPY,
    COPY_LANES,
    None,
    FOLLOW,
    REFERENCES,
    RENAME,
    RENAME_OTHER,
    *MARKS,
    BREAKPOINT,
    SCRIPT,
    None,
    *FOLDS,
    None,
    SWITCH,
    EXPORT,
)
