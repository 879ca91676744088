"""`sassview cfg`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sassview.cli import choice, console, picture_options
from sassview.errors import InputError

if TYPE_CHECKING:
    from sassview.model.study import Study


def command(
    file: choice.File,
    out: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A .png, .svg, .pdf, .dot or .json file; or a folder."
        ),
    ],
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    flags: choice.Flags = "",
    at: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Only the region at this address or label.")
    ] = None,
    pages: Annotated[
        bool, typer.Option("--pages", help="The whole graph as linked pages in the folder OUT.")
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="A file for each function in the folder OUT.")] = False,
    form: Annotated[
        Literal["png", "svg", "pdf", "dot", "json"],
        typer.Option("--format", help="Of the files in a folder."),
    ] = "png",
    theme: picture_options.Theme = "light",
    title: picture_options.Title = None,
    legend: picture_options.Legend = True,
    scale: picture_options.Scale = None,
    fit: Annotated[
        str | None, typer.Option(metavar="WxH", help="Fold the graph until it is legible in so many pixels.")
    ] = None,
    tint: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="What colours the blocks: pressure, depth, none, or a column of sass."
        ),
    ] = "pressure",
    pseudo: Annotated[bool, typer.Option("--pseudo", help="Show pseudo-code in place of SASS.")] = False,
) -> None:
    """Draw a function's control-flow graph."""
    from sassview.binary.entry import Problem
    from sassview.features.export import output

    # A wrong tint is refused at once. The usual one is loaded while nvdisasm runs.
    colouring = None if tint == "pressure" else picture_options.tint_named(tint)
    suffix = f".{form}" if pages or every else output.graph_format(out)
    if [pages, every, at is not None].count(True) > 1:
        raise typer.BadParameter("choose one of --at, --pages and --all")
    if (pages and form not in ("png", "svg")) or (at is not None and suffix == ".json"):
        raise typer.BadParameter("pages are png or svg, and JSON always has the whole graph")
    size = choice.pixels(fit, "--fit") if fit else None
    if fit and (pages or scale or suffix in output.GRAPH_TEXTS):
        raise typer.BadParameter("--fit is for one picture, and sets its scale")

    def save(study: "Study", path: Path) -> str:
        from sassview.features.export import graph_text
        from sassview.features.export.reading import Form, Reading
        from sassview.graph import folding
        from sassview.model.pseudo import kept

        analysis, choices = study.analysis, None
        reading = Reading(kept.code(analysis), Form.PSEUDO if pseudo else Form.SASS)
        if at is not None:
            from sassview.features.search import search

            block = analysis.flow.block_at(search.row_of(analysis.listing, at))
            choices = folding.alternatives(folding.around(analysis.regions, block))
        if suffix in output.GRAPH_TEXTS:
            return graph_text.save(analysis, path, choices, reading)
        from sassview.paint.export import graph_export
        from sassview.paint.export import pages as paged

        options = replace(
            picture_options.chosen(
                theme, title, legend, scale, colouring or picture_options.tint_named(tint)
            ),
            fit=size,
            reading=reading,
        )
        return (
            paged.save(study, path, suffix, options)
            if pages
            else graph_export.save_graph(study, path, options, choices)
        )

    with choice.open_file(file, arch, flags, raw, base) as binary:
        chosen = choice.Choice(function, index, arch, cubin)
        functions, problems = chosen.every(binary) if every else [chosen.one(binary)], []
        if suffix not in output.GRAPH_TEXTS:
            picture_options.load_beside(functions[0], is_one_of_many=every)
        if not every:
            console.say(f"Wrote {out}. {save(functions[0].study(), out)}".strip())
            return
        from sassview.features.export import each_function

        results = each_function.save_each(functions, out, suffix, save)
        for _, result in zip(console.progress(functions, "Drawing"), results, strict=True):
            if isinstance(result, Problem):
                problems.append(result)
            else:
                console.say(f"Wrote {result[0]}. {result[1]}".strip())
        if len(problems) == len(functions):
            raise InputError(problems[0].message)
        choice.report([*binary.problems, *problems])
