"""`sassview sass`"""

import functools
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sassview.cli import choice, console, picture_options

if TYPE_CHECKING:
    from sassview.model.analysis import Analysis
    from sassview.model.overlays.overlay import Overlay
    from sassview.model.pseudo.line import Expression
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


def _say_why_unknown(study: "Study", rows: Sequence[int], overlays: "list[Overlay]") -> None:
    from sassview.model.overlays.overlay import Unknown

    for overlay in overlays:
        cells = map(overlay.cells(study).__getitem__, rows)
        for reason in sorted({cell.reason for cell in cells if isinstance(cell, Unknown)}):
            console.say(f"Some values of {overlay.name} are unknown: {reason}.")


def _slice(analysis: "Analysis", place: str, forward: bool) -> "tuple[frozenset[int], Expression]":
    from sassview.features.search.search import row_of
    from sassview.model.pseudo import kept, slicing

    address, _, register = place.partition(":")
    start = slicing.start(analysis, row_of(analysis.listing, address), register or None)
    expression = kept.code(analysis).expression(start.row, start.bit, source=start.source)
    return slicing.rows(analysis, start.row, start.bit, source=start.source, forward=forward), expression


def _print_expression(analysis: "Analysis", expression: "Expression") -> None:
    print(f"// {expression.line.text}")
    for row, line in expression.where:
        print(f"//   where {analysis.listing.address_text(row)}: {line.text}")


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    flags: choice.Flags = "",
    pseudo: Annotated[bool, typer.Option("--pseudo", help="Add what each row computes.")] = False,
    value: Annotated[
        str | None,
        typer.Option(
            "--slice", metavar="ADDRESS[:REGISTER]", help="Only the rows that this value comes from."
        ),
    ] = None,
    forward: Annotated[
        bool, typer.Option("--forward", help="With --slice, the rows that it goes to.")
    ] = False,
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
    from sassview.model import prefetch

    if forward and value is None:
        raise typer.BadParameter("it needs --slice ADDRESS", param_hint="--forward")
    if columns is not None:
        _overlays(columns)  # a wrong name is refused at once
    with choice.open_file(file, arch, flags, raw, base) as binary:
        chosen = choice.Choice(function, index, arch, cubin).one(binary)
        if nvdisasm is not None:
            sys.stdout.write(passthrough.output(chosen, nvdisasm))
            return
        with prefetch.disassembling(chosen):
            from sassview.features.export import listing_json, listing_text
            from sassview.model import debug_info
            from sassview.model.overlays import cycle_cells, cycles
            from sassview.model.pseudo import kept
            from sassview.sass.control import HEADING

            overlays = _overlays(columns)
        names, study = [overlay.name for overlay in overlays], chosen.study()
        analysis = study.analysis
        lines_readable = not lines or debug_info.level(analysis.section) is not None
        within = _rows(analysis, span)
        sliced, expression = (None, None) if value is None else _slice(analysis, value, forward)
        rows = within if sliced is None else sorted(sliced.intersection(within))
        if not rows:
            raise typer.BadParameter("no row of the slice lies in it", param_hint="--range")
        code = kept.code(analysis) if pseudo or out else None
        if code and pseudo:  # names come from files that close with the binary
            for row in rows:
                code.line(row)
    if cycles.CYCLES in overlays:
        cycle_cells.include(study, analysis.loops.values())
    _say_why_unknown(study, rows, overlays)
    if out:
        from sassview.features.export.reading import Form, Reading
        from sassview.paint.export.excerpt import Excerpt
        from sassview.paint.listing.listing_layout import ListingLayout

        names += [name for name, wanted in (("encoding", encodings), ("control", control)) if wanted]
        reading = Reading(code, Form.BOTH if pseudo else Form.SASS, sliced, folding=True)
        picture = replace(picture_options.chosen(theme, title, legend, scale), reading=reading)
        Excerpt(ListingLayout(study), within, life_ranges or "narrow", names).save(out, picture)
        console.say(f"Wrote {out}.")
        return
    if as_json:
        found = {
            "function": chosen.to_dict(),
            "instructions": listing_json.instructions(study, rows, overlays, code),
        }
        console.print_json(found | ({"expression": expression.text} if expression else {}))
        return
    if (life_ranges or control) and not analysis.listing.code:
        console.say("The text lacks some or all encodings, so stalls and scoreboards are unknown.")
    if lines and lines_readable and not any(analysis.listing.sources):
        console.say("This function has no line information. Build it with -lineinfo.")
    options = listing_text.TextOptions(
        listing_text.LaneForm(life_ranges) if life_ranges else None, encodings, control, lines, names, code
    )
    print(printable(f"// {chosen.demangled}"))
    print(printable(f"// {chosen.cubin}" + ("" if chosen.index is None else f", -fun {chosen.index}")))
    if control:
        print(f"// Control columns: {HEADING}")
    if expression:
        _print_expression(analysis, expression)
    print(f"    .target {chosen.arch}\n{printable(chosen.name)}:")
    listing = listing_text.lines(study, rows, options, _coloured if console.coloured() else str)
    sys.stdout.writelines(line + "\n" for line in listing)
