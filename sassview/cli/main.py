"""The entry points. They import next to nothing until Ctrl-C can no longer print a traceback."""

import gc
import io
import signal
import sys


def main() -> None:
    # A background job ignores Ctrl-C, and goes on doing so.
    unwind = signal.getsignal(signal.SIGINT)
    end_at_once = signal.SIG_DFL if callable(unwind) else unwind
    signal.signal(signal.SIGINT, end_at_once)  # there is nothing to clean up yet
    from sassview.toolchain import collector

    gc.set_threshold(collector.OBJECTS_BETWEEN_SEARCHES)
    from sassview.cli.application import run

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    for name in ("SIGTERM", "SIGHUP"):  # unwind, so that tools are stopped and temporary files go
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        signal.signal(signal.SIGINT, unwind)
        status = run(sys.argv[1:])
        signal.signal(signal.SIGINT, end_at_once)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    gc.freeze()  # or Python would search everything for garbage on its way out
    sys.exit(status)


def windowed() -> None:
    """`sassview-gui`. On Windows it has no console, so its messages go to a file beside the log."""
    if sys.stdout is None or sys.stderr is None:
        import platformdirs

        folder = platformdirs.user_log_path("sassview", appauthor=False, ensure_exists=True)
        sys.stdout = sys.stderr = (folder / "console.log").open("w", 1, "utf-8", "replace")
    sys.argv.insert(1, "open")
    main()
