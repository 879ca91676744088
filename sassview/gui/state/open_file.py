"""The file of a tab, and the jobs that read, compile and reload it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from sassview.binary.architecture import Architecture
from sassview.errors import SassviewError
from sassview.features.search import search
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import layout_of
from sassview.gui.state.status import Status
from sassview.model import selection
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.request import Request
from sassview.model.units import compiled
from sassview.paint.listing.listing_layout import ListingLayout


def _resolve(binary: Binary, request: Request) -> tuple[Architecture | None, Function | None, int | None]:
    """The architecture, the function and the row that the request names, as far as it names them."""
    for_gpu = selection.build_for(binary.built_for, request.launch.architecture)
    if request.at:
        arch = request.arch or for_gpu or binary.first_architecture
        chosen = binary.functions(request.name, arch=arch, cubin=request.cubin, index=request.index)
        if chosen:
            return arch, *search.locate(chosen, request.at)
    if request.names_function:
        for arch in [request.arch] if request.arch else filter(None, [for_gpu, *reversed(binary.built_for)]):
            for function in binary.functions(request.name, arch=arch, index=request.index):
                if (request.cubin or "") in function.cubin:
                    return arch, function, None
    if binary.crash and not request.names_function and binary.built_for:
        for site in binary.crash.places:
            if site.function:
                return site.function.section.arch, site.function, site.first_row
    if binary.profiled and not request.names_function:
        kernel = binary.profiled.code(binary.launches[0], binary.functions())[0]
        return kernel.section.arch, kernel, None
    return request.arch or for_gpu, None, None


def functions_like(function: Function, binary: Binary) -> list[Function]:
    """Those of the function's architecture, or all if the binary has no code for it."""
    arch = function.section.arch.plain
    return binary.functions(arch=arch if arch in binary.built_for else None)


class OpenFile(QObject):
    """The request of a tab and the binary that was read for it, through every reload."""

    opening = Signal(object)  # the status to show while the file is read
    opened = Signal(object, object, object)  # the architecture, function and row that the request names
    failed = Signal(object)  # the error that kept it from opening
    reloaded = Signal(object, object)  # the open function in the new build and its layout; None if it is gone
    binary_changed = Signal()  # sent before `opened` and `reloaded`
    reload_state_changed = Signal()  # `reloading` or `reload_error`
    flags_changed = Signal(str)
    said = Signal(str)

    def __init__(
        self, parent: QObject, request: Request, open_function: Callable[[], Function | None]
    ) -> None:
        """`open_function` tells which function a reload has to find again."""
        super().__init__(parent)
        self.request, self._open_function = request, open_function
        self.binary: Binary | None = None
        self.architectures: list[Architecture] = []  # oldest first, without suffixes
        self.reloading = False
        self.reload_error: SassviewError | None = None  # why an earlier build is still shown
        self._open_job, self._reload_job = Job(self), Job(self)

    @property
    def default_arch(self) -> Architecture | None:
        return self.binary.first_architecture if self.binary else None

    @property
    def pending_arch(self) -> Architecture | None:
        """What a source is to be compiled for, unless the build in sight is for that already."""
        wanted, build = self.request.arch, self.binary.build if self.binary else None
        return None if build and wanted == build.arch.plain else wanted

    def open(self) -> None:
        request, self.request = self.request, replace(self.request, opened_early=None)

        def work() -> tuple[Binary, Architecture | None, Function | None, int | None]:
            binary = request.open()
            arch, function, row = _resolve(binary, request)
            return binary, arch.plain if arch else None, function, row

        def done(result: tuple[Binary, Architecture | None, Function | None, int | None]) -> None:
            binary, *named = result
            self._set_binary(binary)
            self.opened.emit(*named)

        self._reload_job.cancel()
        self._set_reloading(False)
        verb = "Compiling" if compiled.is_cuda(request.path) else "Reading"
        self.opening.emit(Status(f"{verb} {request.path.name}…", busy=True))
        self._open_job.run(work, done, self.failed.emit)

    def open_whole(self) -> None:
        """Opens it again without the request's choice of a function, which may be what failed."""
        is_source = compiled.is_cuda(self.request.path) or (self.binary and self.binary.build)
        arch = self.request.arch if is_source else None
        self.request = replace(self.request, name=None, index=None, cubin=None, at=None, arch=arch)
        self.open()

    def cancel(self) -> None:
        self._open_job.cancel()

    def recompile(self, arch: Architecture | None, flags: str) -> None:
        self.request = replace(self.request, arch=arch, flags=flags)
        self.flags_changed.emit(flags)
        self.reload()

    def reload(self) -> None:
        """Keeps the function and the row. The old build stays in sight until the new one can be shown."""
        request, old_binary, old_function = self.request, self.binary, self._open_function()
        if old_binary is None or old_function is None:
            self.open()
            return

        def work() -> tuple[Binary, Function | None, ListingLayout | None]:
            binary = request.open()
            same = selection.successor(old_function, functions_like(old_function, binary))
            return binary, same, layout_of(same) if same else None

        def done(result: tuple[Binary, Function | None, ListingLayout | None]) -> None:
            binary, function, layout = result
            if self._open_function() is not old_function:  # the user opened another one meanwhile
                self.reload()
                return
            self._set_binary(binary)
            self.reloaded.emit(function, layout)
            outcome = "Ctrl+B shows what changed." if layout else "The function is no longer in it."
            self.said.emit(f"Reloaded {request.path.name}. {outcome}")
            old_binary.close()
            self._set_reloading(False)

        def failed(error: SassviewError) -> None:
            self._set_reloading(False, error)
            if not old_binary.build:  # a compiler's errors are shown in the compile bar
                self.said.emit(f"Still showing the earlier build. {error}")

        self._set_reloading(True, self.reload_error)
        self._reload_job.run(work, done, failed)

    def _set_binary(self, binary: Binary) -> None:
        self.binary = binary
        self.architectures = binary.built_for
        self.binary_changed.emit()

    def _set_reloading(self, busy: bool, error: SassviewError | None = None) -> None:
        if (busy, error) != (self.reloading, self.reload_error):
            self.reloading, self.reload_error = busy, error
            self.reload_state_changed.emit()
