"""The page that is shown while no file is open."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPushButton, QWidget

from sassview.binary.architecture import Architecture
from sassview.binary.names import printable
from sassview.gui.widgets import boxes, labels, stylesheet
from sassview.gui.widgets.buttons import button
from sassview.model.request import Request
from sassview.model.scenario import typed

EXAMPLES = Path(str(files("sassview.resources"))) / "examples"


class Example(NamedTuple):
    """A job to try on a bundled file, with a hint on how."""

    title: str
    text: str
    file: str
    function: str | None
    hint: str
    grid: int | None = None
    parameters: tuple[str, ...] = ()

    @property
    def request(self) -> Request:
        arch = Architecture(90) if self.file.endswith(".fatbin") else None
        launch = typed.launch(grid=self.grid, parameters=self.parameters)
        return Request(EXAMPLES / self.file, self.function, arch=arch, hint=self.hint, launch=launch)


OFFERED = (
    Example(
        "Read SASS",
        "Two loads, a sum and a store, as code beside their registers.",
        "add.fatbin",
        None,
        "Start at the store. Click a name, and press < to see where it comes from, or F2 to rename it. "
        "F1 opens the guide.",
    ),
    Example(
        "Why is a launch slow?",
        "Its time, its limit and the gain of a fix, with no GPU.",
        "remedies.fatbin",
        "transpose",
        "The summary leads with the time of this grid. "
        "Open transpose_padded to see the gain, or type another grid.",
        264,
        ("2=4096",),
    ),
    Example(
        "What limits a loop?",
        "A matrix multiply on the tensor cores, in estimated cycles.",
        "matmul.fatbin",
        None,
        "The summary names the limit. Click its cycles, or press Ctrl+T, "
        "and then change the warps under the code.",
    ),
    Example(
        "Remove a spill",
        "A filter that has too few registers, and the same with enough.",
        "remedies.fatbin",
        "filter",
        "S goes to a spill, and the summary has the remedy. To see its gain, "
        "open filter_roomy and compare it with filter (Ctrl+Shift+D).",
    ),
    Example(
        "Remove a bank conflict",
        "A transpose whose column lies in one bank.",
        "remedies.fatbin",
        "transpose",
        "Click the costly access in the summary to see its lanes on the banks. "
        "Then open transpose_padded, which follows the advice.",
    ),
    Example(
        "From a profile to a load",
        "A report of Nsight Compute, with the load that warps wait for.",
        "gather.ncu-rep.xz",
        None,
        "The cursor is on the load that is to blame. Click launch 1, "
        "where the loop is unrolled so that such loads overlap.",
    ),
    Example(
        "From a crash to its index",
        "A core dump, with the one wrong entry of a list.",
        "overrun.core.xz",
        None,
        "The summary names the bad value. Click a register to see it in all lanes, "
        "or press Replay and step back with Shift+F11.",
    ),
    Example(
        "Find a race with no GPU",
        "A kernel that lacks a barrier, run on the CPU.",
        "remedies.fatbin",
        "reverse",
        "Press Run. It stops at the load that races, and Shift+F11 steps back from there.",
    ),
)


class Welcome(QFrame):
    """Offers the examples, the recent files and the guide."""

    open_asked = Signal()
    guide_asked = Signal()
    chosen = Signal(object)  # a request

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("page")
        logo, picture = labels.label(), stylesheet.logo(216)
        picture.setDevicePixelRatio(3)
        logo.setPixmap(picture)
        words = boxes.column(
            None,
            labels.label("sassview", "brand"),
            labels.label("What does this kernel do, why is it slow, and why did it crash?", "muted"),
            None,
        )
        self.examples = [self._card(job) for job in OFFERED]
        examples = boxes.column(
            labels.label("Try it on an example", "title"),
            boxes.row(*self.examples[:4], spacing=12),
            boxes.row(*self.examples[4:], spacing=12),
            spacing=12,
        )
        buttons = boxes.row(
            button("Open a file…", self.open_asked.emit, "primary"),
            button("Read the guide", self.guide_asked.emit),
            labels.label("or drop a program, library, cubin, profile or core dump here", "muted"),
            None,
            spacing=12,
        )
        self._recent_title, self.recent = labels.label("Recent files", "title"), QListWidget()
        self.recent.setAccessibleName("Recent files")
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: self.chosen.emit(Request(item.data(Qt.ItemDataRole.UserRole))))
        card = QWidget()
        card.setMaximumWidth(980)
        head = boxes.row(logo, words, None, spacing=18)
        card.setLayout(
            boxes.column(
                head,
                buttons,
                examples,
                boxes.column(self._recent_title, self.recent, spacing=4),
                spacing=24,
            )
        )
        self.setLayout(boxes.column(None, boxes.row(None, card, None, stretch=card), None))

    def _card(self, job: Example) -> QPushButton:
        title, text = job.title, job.text
        card = button("", lambda: self.chosen.emit(job.request), "card")
        card.setAccessibleName(f"{title}. {text}")
        card.setLayout(
            layout := boxes.column(
                labels.label(title, "title"), labels.label(text, "muted", wrap=True), None, spacing=4
            )
        )
        layout.setContentsMargins(14, 12, 14, 8)
        card.setMinimumHeight(6 * self.fontMetrics().height())
        return card

    def set_recent(self, paths: list[str]) -> None:
        self.recent.clear()
        for path in map(Path, paths):
            item = QListWidgetItem(printable(f"{path.name}   —   {path.parent}"), self.recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
        self.recent.setFixedHeight(len(paths) * max(0, self.recent.sizeHintForRow(0)) + 4)
        for widget in (self._recent_title, self.recent):
            widget.setVisible(bool(paths))
