"""`sassview doctor`"""

import platform
from typing import Annotated

import typer

import sassview
from sassview.cli import choice, console
from sassview.errors import SassviewError


def _graphviz() -> str:
    from sassview.graph.engine import Engine
    from sassview.toolchain import shell

    try:
        Engine().lay_out("digraph { a }")
    except SassviewError:
        return (
            f"Graphviz does not start. Run `{shell.install_command('pygraphviz>=2', '--force-reinstall')}`."
        )
    return ""


def _storage() -> list[str]:
    """Tries a write in each of the user's folders."""
    from sassview.storage import cache, document, notes, settings

    faults = []
    for what, folder in (("Settings", settings.path().parent), ("Notes", notes.folder())):
        try:
            document.try_writing(folder)
        except SassviewError as error:
            faults.append(f"{what} cannot be saved. {error}")
    if settings.load().cache_megabytes > 0 and not cache.put({("doctor",): b""}):
        faults.append(
            f"The cache in {cache.folder()} cannot be written, so every file is read anew. "
            "Name another folder in SASSVIEW_CACHE_DIR."
        )
    return faults


def command(
    install_cuda12: Annotated[
        bool, typer.Option("--install-cuda12", help="Download the tools for sm_50 to sm_72 from conda-forge.")
    ] = False,
    clear_cache: Annotated[bool, typer.Option("--clear-cache", help="Empty the cache.")] = False,
    as_json: choice.Json = False,
) -> None:
    """Show the tools that were found, and what each can read. Try a write in each of sassview's folders."""
    from sassview.storage import cache, notes, settings
    from sassview.toolchain import locate

    if clear_cache:
        cache.trim(0)
    faults = _storage()
    if clear_cache:  # of the trial too
        cache.trim(0)
    if install_cuda12:
        from sassview.toolchain import cuda12

        console.say(f"Downloading nvdisasm and cuobjdump 12.9 from conda-forge into {locate.cuda12_prefix()}")
        cuda12.install(locate.cuda12_prefix())
    tools = [(name, tool) for name in ("nvdisasm", "cuobjdump") for tool in locate.candidates(name)]
    faults += [fault] if (fault := _graphviz()) else []
    for name in ("nvdisasm", "cuobjdump"):
        try:
            locate.find(name)
        except SassviewError as error:
            faults.append(str(error))
    if as_json:
        rows = [
            {
                "name": name,
                "path": str(tool.path),
                "version": tool.release or None,
                "architectures": [f"sm_{sm}" for sm in sorted(tool.architectures)],
                "fault": tool.fault or None,
            }
            for name, tool in tools
        ]
        console.print_json({"version": sassview.__version__, "tools": rows, "faults": faults})
    else:
        print(f"sassview {sassview.__version__}, Python {platform.python_version()}, {platform.platform()}\n")
        console.print_table(
            ("tool", "version", "state", "found in", "path"),
            ((name, tool.release or None, tool.ability, tool.origin, tool.path) for name, tool in tools),
        )
        if not any(locate.OLDEST_SM in tool.architectures for _, tool in tools):
            print("\nsm_50 to sm_72 need CUDA 12's tools: `sassview doctor --install-cuda12` downloads them.")
        print(f"\nSettings: {settings.path()}\nNotes:    {notes.folder()}")
        print(f"Cache:    {cache.folder()} ({cache.size() / 2**20:.1f} MiB)")
    for fault in faults:
        console.say(f"sassview: {fault}")
    raise typer.Exit(2 if faults else 0)
