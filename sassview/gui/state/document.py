"""The state of one tab."""

from PySide6.QtCore import QObject

from sassview.binary.architecture import Architecture
from sassview.gui.state.cursor import Cursor
from sassview.gui.state.function_list import FunctionList, Wanted
from sassview.gui.state.open_file import OpenFile
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.open_profile import OpenProfile
from sassview.gui.state.open_stop import OpenStop
from sassview.gui.state.position import Position
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.request import Request
from sassview.paint.listing.listing_layout import ListingLayout


class Document(QObject):
    """Wires a file, its list of functions, the open function and the cursor. Views listen to those."""

    def __init__(self, parent: QObject, request: Request, resume: Position | None = None) -> None:
        """`resume` is where the user was when the file was last open."""
        super().__init__(parent)
        self._resume = resume
        self.cursor = Cursor(self)
        self.current = OpenFunction(self, self.cursor, request.launch)
        self.functions = FunctionList(self)
        self.file = OpenFile(self, request, lambda: self.current.function)

        self.profile = OpenProfile(self, self.file, self.current)
        self.stop = OpenStop(self, self.file, self.current, self.show_anywhere)
        self.file.opening.connect(self.functions.stop)
        self.file.opening.connect(self.current.clear)
        self.file.opened.connect(self._opened)
        self.file.reloaded.connect(self._reloaded)
        self.file.failed.connect(self.current.fail)
        self.functions.suggested.connect(self.current.show)
        self.functions.failed.connect(self.current.fail)
        self.current.said.connect(self.file.said)
        self.current.chosen.connect(self._chosen)
        self.current.tools_installed.connect(self.retry)

    def take(self, new: Request) -> bool:
        """Follows another request for the open file, and keeps the choices that it leaves out.

        False if the request needs a tab of its own.
        """
        old, binary = self.file.request, self.file.binary
        if not binary or new.names_function or (new.path, new.raw, new.base) != (old.path, old.raw, old.base):
            return False
        if binary.build:
            arch, flags = new.arch or old.arch, new.flags or old.flags
            if (arch, flags) != (old.arch, old.flags):
                self.file.recompile(arch, flags)
        elif new.arch and new.arch.plain != self.functions.arch:
            if new.arch.plain not in self.file.architectures:
                return False
            self.list_architecture(new.arch.plain)
        self.current.take_launch(new.launch)
        return True

    def list_architecture(self, arch: Architecture | None) -> None:
        """Lists it, or all for None, and opens the function there that has the open one's name."""
        function = self.current.function
        self.functions.load(self._binary, arch, Wanted(function, function.name if function else None))

    def show_anywhere(self, function: Function, row: int | None = None) -> None:
        """Opens it, and lists its architecture if another one is listed."""
        self.current.show(function, row)
        if self.functions.arch not in (None, function.section.arch.plain):
            self.functions.load(self._binary, function.section.arch.plain, None)

    @property
    def place(self) -> tuple[str, int] | None:
        """The function and the address at the cursor."""
        layout = self.current.layout
        return (layout.analysis.section.name, layout.listing.addresses[self.cursor.row]) if layout else None

    def cancel(self) -> None:
        if self.current.function is None:
            self.file.cancel()
            self.functions.stop()
        self.current.cancel()

    def retry(self) -> None:
        if self.current.function:
            self.current.show(self.current.function)
        else:
            self.file.open_whole()

    @property
    def _binary(self) -> Binary:
        assert self.file.binary is not None
        return self.file.binary

    def _chosen(self) -> None:
        self._resume = None
        self.functions.stop_suggesting()

    def _opened(self, arch: Architecture | None, function: Function | None, row: int | None) -> None:
        request, resume, wanted = self.file.request, self._resume, Wanted()
        if resume and resume.arch in self.file.architectures:
            arch, wanted = arch or resume.arch, Wanted(name=resume.name, row=resume.row)
        suggest = not (request.names_function or function)
        self.functions.load(self._binary, arch or self.file.default_arch, wanted if suggest else None)
        if function:
            self.current.show(function, row)
        elif request.names_function:
            within = request.arch or request.cubin
            self.current.fail(self._binary.nothing_found(request.name, within, request.index))

    def _reloaded(self, function: Function | None, layout: ListingLayout | None) -> None:
        arch = self.functions.arch
        if arch and arch not in self.file.architectures:
            arch = self.file.default_arch
        self.functions.load(self._binary, arch, None if layout else Wanted())
        self.current.take_rebuilt(function, layout)
