"""The commands of `sassview`, and the exit status for each way that one can end."""

import difflib
import importlib
import os
import sys
from typing import Annotated, Any

import typer

import sassview
from sassview.cli import console
from sassview.errors import SassviewError

# Each is a module of `commands`. Only the one that is asked for is loaded.
COMMANDS = (
    *("open", "list", "grep", "sass", "cfg", "extract", "report", "timing", "memory", "sweep", "profile"),
    *("emulate", "crash", "check", "debug", "diff", "verify", "occupancy", "doctor", "install-desktop"),
)
_OWN_OPTIONS = ("--help", "-h", "--version")


def _version(asked: bool) -> None:
    if asked:
        print(f"sassview {sassview.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Read NVIDIA SASS, and see why a kernel is slow or why it crashed.

    `sassview FILE...` opens the window, as `sassview open FILE...` does.
    """


def _application(asked: str = "") -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_root)
    for name in [asked] if asked in COMMANDS else COMMANDS:
        module = importlib.import_module(f"sassview.cli.commands.{name.replace('-', '_')}")
        application.command(name)(module.command)
    return application


def _refuse_repeats(group: Any, arguments: list[str]) -> None:
    """The parser would keep only the last of a repeated flag, so a budget could pass unchecked."""
    given = [argument.partition("=")[0] for argument in arguments]
    for option in group.commands[arguments[0]].params if arguments[0] in COMMANDS else ():
        if option.opts[0].startswith("-") and not option.multiple and sum(map(given.count, option.opts)) > 1:
            raise SassviewError(f"{option.opts[0]} is given more than once. Give it once.")


def run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*COMMANDS, *_OWN_OPTIONS):
        meant = difflib.get_close_matches(arguments[0], COMMANDS, 1, 0.74) if arguments else []
        if meant and not os.path.exists(arguments[0]):
            console.say(f"sassview: {arguments[0]!r} is no command and no file. Did you mean `{meant[0]}`?")
            return 2
        arguments = ["open", *arguments]
    try:
        try:
            group = typer.main.get_command(_application(arguments[0]))
            _refuse_repeats(group, arguments)
            group(arguments, prog_name="sassview")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        # The parser turns a closed pipe into a failure of its own.
        return _pipe_closed() if console.is_closed_pipe(end.__context__) else int(end.code or 0)
    except SassviewError as error:
        console.say(f"sassview: {error}")
    except OSError as error:
        if console.is_closed_pipe(error):
            return _pipe_closed()
        console.say(f"sassview: {error}. Check the path, its permissions and the free space.")
    except MemoryError:
        console.say("sassview: out of memory. Narrow the work with --arch or --cubin.")
    except Exception as error:
        if os.environ.get("SASSVIEW_TRACEBACK"):
            raise
        console.say(
            f"sassview: unexpected {error!r}. Please report it; SASSVIEW_TRACEBACK=1 shows where it arose."
        )
    return 2


def _pipe_closed() -> int:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the last flush would complain
    return 0
