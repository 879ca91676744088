"""`sassview sass`"""

import functools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import sassview
from sassview.cli import choice, console, picture_options

if TYPE_CHECKING:
    from sassview.model.analysis import Analysis
    from sassview.model.overlays.overlay import Overlay
    from sassview.model.study import Study

_ANSI = {"guard": 32, "predicate": 32, "opcode": 34, "modifier": 90, "number": 33, "label": 35, "uniform": 36}


@functools.lru_cache(maxsize=1 << 14)
def _coloured(text: str) -> str:
    from sassview.sass.tokens import tokenize

    for role, part, column in reversed(tokenize(text)):
        if role in _ANSI:
            text = f"{text[:column]}\x1b[{_ANSI[role]}m{part}\x1b[0m{text[column + len(part) :]}"
    return text


def _rows(analysis: "Analysis", span: str | None) -> range:
    from sassview.features.search.search import row_of

    first, _, last = (span or "").partition(":")
    listing = analysis.listing
    rows = range(row_of(listing, first) if first else 0, row_of(listing, last) + 1 if last else len(listing))
    if not rows:
        raise typer.BadParameter("it ends before it starts", param_hint="--range")
    return rows


def _overlays(names: str | None) -> "list[Overlay]":
    from sassview.model.overlays import registry
    from sassview.model.overlays.overlay import Place

    known = registry.offered(Place.TEXT)
    wanted = [] if names is None else [name.strip() for name in names.split(",")]
    for name in wanted:
        if name not in known:
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(known)}.", param_hint="--columns")
    return registry.shown(Place.TEXT, wanted)


def _say_why_unknown(study: "Study", rows: range, overlays: "list[Overlay]") -> None:
    from sassview.model.overlays.overlay import Unknown

    for overlay in overlays:
        cells = overlay.cells(study)[rows.start : rows.stop]
        for reason in sorted({cell.reason for cell in cells if isinstance(cell, Unknown)}):
            console.say(f"Some values of {overlay.name} are unknown: {reason}.")


def _instructions(study: "Study", chosen: range, overlays: "list[Overlay]") -> list[dict[str, Any]]:
    from sassview.model.overlays.overlay import Unknown
    from sassview.sass.control import SCOREBOARDS

    analysis = study.analysis
    listing, life, scoreboards = analysis.listing, analysis.life_ranges, analysis.scoreboards
    spelled, rows = functools.cache(sassview.register_names), list[dict[str, Any]]()
    for row in chosen:
        instruction = listing.instructions[row]
        control = listing.controls[row] if listing.controls else None
        waits = scoreboards.waits[row] if scoreboards else 0
        producers = scoreboards.waits_for(row) if scoreboards and waits else []
        rows.append(
            {
                "address": listing.addresses[row],
                "text": instruction.text,
                "reads": spelled(life.reads[row]),
                "writes": spelled(life.writes[row]),
                "live": spelled(life.live(row)),
                "exact": row not in analysis.doubts,
                "modelled": listing.instructions[row].modelled,
                "stall": control and control.stall,
                "write_barrier": control and control.write_barrier,
                "read_barrier": control and control.read_barrier,
                "waits": control and [number for number in range(SCOREBOARDS) if waits >> number & 1],
                "waits_for": control and [listing.addresses[producer] for producer in producers],
                "source": listing.sources[row],
                "encoding": listing.encoding(row) or None,
            }
        )
    for overlay in overlays:
        for entry, cell in zip(rows, overlay.cells(study)[chosen.start : chosen.stop], strict=True):
            columns = entry.setdefault("columns", {})
            if cell is not None:
                columns[overlay.name] = None if isinstance(cell, Unknown) else cell
    return rows


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    flags: choice.Flags = "",
    life_ranges: Annotated[
        Literal["count", "narrow", "wide"] | None,
        typer.Option(help="Add register and scoreboard life ranges."),
    ] = None,
    encodings: Annotated[bool, typer.Option("--hex", help="Add the encodings.")] = False,
    control: Annotated[bool, typer.Option("--control", help="Add waits, barriers, yield and stall.")] = False,
    columns: Annotated[
        str | None, typer.Option(metavar="NAME,…", help="Add columns of figures, such as live,stall,spill.")
    ] = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Add source lines, from a -lineinfo or -G build.")
    ] = False,
    span: Annotated[
        str | None, typer.Option("--range", metavar="FROM:TO", help="Only these addresses or labels.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="Draw it with its heatmap: .png, .svg or .pdf."),
    ] = None,
    nvdisasm: Annotated[
        str | None, typer.Option(metavar="FLAGS", help="Print nvdisasm's own output with these flags.")
    ] = None,
    theme: picture_options.Theme = "light",
    title: picture_options.Title = None,
    legend: picture_options.Legend = True,
    scale: picture_options.Scale = None,
    as_json: choice.Json = False,
) -> None:
    """Print one function's SASS, never wrapped."""
    from sassview.binary.names import printable
    from sassview.features import passthrough
    from sassview.features.export import listing_text
    from sassview.model import debug_info
    from sassview.model.overlays import cycles
    from sassview.sass.control import HEADING

    overlays = _overlays(columns)
    names = [overlay.name for overlay in overlays]
    with choice.open_file(file, arch, flags, raw, base) as binary:
        chosen = choice.Choice(function, index, arch, cubin).one(binary)
        if nvdisasm is not None:
            sys.stdout.write(passthrough.output(chosen, nvdisasm))
            return
        study = chosen.study()
        analysis = study.analysis
        lines_readable = not lines or debug_info.level(analysis.section) is not None
    rows = _rows(analysis, span)
    if cycles.CYCLES in overlays:
        cycles.include(study, analysis.loops.values())
    _say_why_unknown(study, rows, overlays)
    if out:
        from sassview.paint.export.excerpt import Excerpt
        from sassview.paint.listing.listing_layout import ListingLayout

        names += [name for name, wanted in (("encoding", encodings), ("control", control)) if wanted]
        picture = picture_options.chosen(theme, title, legend, scale)
        Excerpt(ListingLayout(study), rows, life_ranges or "narrow", names).save(out, picture)
        console.say(f"Wrote {out}.")
        return
    if as_json:
        console.print_json(
            {"function": chosen.to_dict(), "instructions": _instructions(study, rows, overlays)}
        )
        return
    if (life_ranges or control) and not analysis.listing.code:
        console.say("The text lacks some or all encodings, so stalls and scoreboards are unknown.")
    if lines and lines_readable and not any(analysis.listing.sources):
        console.say("This function has no line information. Build it with -lineinfo.")
    options = listing_text.TextOptions(
        listing_text.LaneForm(life_ranges) if life_ranges else None, encodings, control, lines, names
    )
    print(printable(f"// {chosen.demangled}"))
    print(printable(f"// {chosen.cubin}" + ("" if chosen.index is None else f", -fun {chosen.index}")))
    if control:
        print(f"// Control columns: {HEADING}")
    print(f"    .target {chosen.arch}\n{printable(chosen.name)}:")
    listing = listing_text.lines(study, rows, options, _coloured if console.coloured() else str)
    sys.stdout.writelines(line + "\n" for line in listing)
