"""What `ptxas -v` would have said about a function, from the binary alone."""

from typing import Any, NamedTuple

from sassview.binary import names
from sassview.binary.cubin.resources import Resources
from sassview.model import figures, parameters
from sassview.model.analysis import Analysis
from sassview.model.naming import chosen, given
from sassview.model.naming.subjects import WHOLE, Origin


class Fact(NamedTuple):
    """One line of a report on resources."""

    key: str  # in JSON
    title: str
    value: Any  # for JSON; None where it is unknown or absent
    text: str  # the value as it is shown
    explanation: str
    unknown: bool = False


def _count(key: str, title: str, value: int | None, unit: str, explanation: str) -> Fact:
    text = "unknown" if value is None else f"{value:,} {unit}".strip()
    return Fact(key, title, value, text, explanation, unknown=value is None)


_BANKS = {0: "the launch's data and parameters", 2: "literals", 3: "__constant__ variables", 4: "addresses"}


def _constants(resources: Resources) -> Fact:
    banks = sorted((resources.common_banks | resources.constant_banks).items())
    return Fact(
        "constant_bytes",
        "Constant memory",
        {str(bank): size for bank, size in banks},
        ", ".join(f"{size:,} bytes in c[{bank}]" for bank, size in banks) or "none",
        " ".join(f"c[{bank}] holds {_BANKS[bank]}." for bank, _ in banks if bank in _BANKS),
    )


def _bounds(resources: Resources) -> Fact:
    most, exact, limit = resources.max_threads, resources.required_threads, resources.register_limit
    said = {f"at most {most} threads": most, f"exactly {exact} threads": exact, f"{limit} registers": limit}
    text = ", ".join(words for words, figure in said.items() if figure)
    return Fact(
        "launch_bounds",
        "Launch bounds",
        {"max_threads": most, "required_threads": exact, "register_limit": limit} if text else None,
        text or "none",
        "The block size and register limit that the compiler was given: __launch_bounds__, -maxrregcount.",
    )


def _parameters(analysis: Analysis, resources: Resources) -> Fact:
    typed, own = parameters.with_types(analysis.section, resources), chosen.parameters(analysis)
    renamed = {subject.at: name for name, subject in own.items() if subject.part == WHOLE}
    size = max((parameter.offset + parameter.size for parameter, _ in typed), default=0)
    rows, texts = [], []
    for number, ((parameter, signed), each) in enumerate(zip(typed, given.declared(analysis), strict=True)):
        name = renamed.get(number) or (None if each.origin is Origin.PLACE else each.name)
        kind = signed or each.spelled or None
        rows.append(parameter._asdict() | {"type": kind, "name": name})
        shown = parameters.short_type(kind) if kind else f"{parameter.size} B"
        texts.append(f"{shown} {name}" if name else shown)
    return Fact(
        "parameters",
        "Parameters",
        rows,
        f"{len(typed)} in {size:,} bytes" if typed else "none",
        names.clipped(f"Passed in constant bank 0: {', '.join(texts) or 'nothing'}.", 400),
    )


def _figure(analysis: Analysis, figure: figures.Figure, explanation: str, key: str = "") -> Fact:
    return _count(key or figure.name, figure.title, figure.of(analysis), figure.unit, explanation)


def _spills(analysis: Analysis) -> list[Fact]:
    known = figures.SPILLS.of(analysis) is not None
    why = (
        "Summed over the code, not over a run." if known else "This code has no readable marks on its spills."
    )
    return [
        _figure(analysis, figures.SPILL_STORES, f"Registers written to memory. {why}"),
        _figure(analysis, figures.SPILL_LOADS, f"Spilled values read back. {why}"),
    ]


def _shared(analysis: Analysis) -> list[Fact]:
    """The JSON's figure is cuobjdump's, which counts the reserved bytes."""
    section = analysis.section
    explanation = "Static, for each block" + ("." if section.triton else "; a launch may add more.")
    if section.reserved_shared:
        explanation += f" The system reserves {section.reserved_shared:,} more."
    own = _count("shared_bytes", figures.SHARED.title, section.own_shared, "bytes", explanation)
    if not (triton := section.triton):
        return [own._replace(value=section.shared)]
    return [
        own._replace(value=section.shared),
        _count("dynamic_shared_bytes", "Dynamic shared", triton.shared, "bytes", "As in Triton's metadata."),
        _count("threads", "Block", triton.threads, "threads", "As in Triton's metadata."),
    ]


def facts(analysis: Analysis) -> list[Fact]:
    section = analysis.section
    resources, kernel = section.resources, section.kind == "kernel"
    found = [
        _figure(
            analysis,
            figures.REGISTERS,
            "Allocated to each thread for the whole kernel. Fewer let more warps be resident.",
        ),
        _figure(
            analysis,
            figures.FRAME,
            "Local memory of each thread, for spills, arrays indexed at run time and calls.",
        ),
        *_spills(analysis),
        *_shared(analysis),
    ]
    if resources and section.stack != resources.frame:
        explanation = (
            "With the frames of its callees. Recursion, or a call through a pointer, leaves it unknown."
        )
        found.insert(2, _figure(analysis, figures.STACK, explanation))
    if resources:
        explanation = "Of a block's 16 named barriers. __syncthreads() uses one."
        found += [_constants(resources), _count("barriers", "Barriers", resources.barriers, "", explanation)]
    if resources and kernel:
        found += [_bounds(resources), _parameters(analysis, resources)]
    return found
