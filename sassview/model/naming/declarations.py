"""Puts together what the files of a kernel declare of its parameters. Only what fits the cubin counts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sassview.binary import names
from sassview.errors import SassviewError
from sassview.model import debug_info, parameters
from sassview.model.analysis import Analysis
from sassview.model.naming import cuda_text, files, ptx_text, shapes, triton_ir
from sassview.model.naming.shapes import Argument, Shape
from sassview.model.naming.subjects import Origin

_SCRATCH = ("global_scratch", "profile_scratch")  # Triton appends the first from 3.2, and both from 3.5
_POINTER = 8
Found = tuple[Origin, list[Argument]]


def _sizes(analysis: Analysis) -> list[int]:
    used = analysis.section.resources
    return [each.size for each in used.parameters] if used else []


def _fits(found: Sequence[Argument], sizes: Sequence[int]) -> bool:
    """A structure that differs is only left unknown, and a `long` has 32 bits on Windows."""
    return len(found) == len(sizes) and all(
        shape.size in (0, size) or shape.fields or "long" in shape.spelled
        for (_, shape), size in zip(found, sizes, strict=True)
    )


def _with_scratch(found: list[Argument], sizes: Sequence[int]) -> list[Argument] | None:
    scratch = _SCRATCH[: max(0, len(sizes) - len(found))]
    found = found + [Argument(name, shapes.pointer("", Shape())) for name in scratch]
    return found if _fits(found, sizes) else None


def triton_arguments(analysis: Analysis) -> list[Argument] | None:
    """The lowest IR comes first, since on some GPUs a tensor descriptor is expanded on the way down."""

    def read() -> list[Argument] | None:
        for text in files.of(analysis).beside(*files.TRITON):
            found = triton_ir.arguments(text, analysis.section.name)
            if found is not None and (found := _with_scratch(found, _sizes(analysis))):
                return found
        return None

    return analysis.remember(triton_arguments, read)


def _from_python(analysis: Analysis, text: str, line: int) -> list[Argument] | None:
    """The source does not tell which arguments were specialised away, so it counts only if none was."""
    from sassview.model.naming import python_text

    sizes, found = _sizes(analysis), python_text.parameters(text, analysis.section.name, line)
    if typed := triton_arguments(analysis):
        scratch = sum(each.name in _SCRATCH for each in typed)
    else:
        words = parameters.words_read(analysis.section, analysis.listing).values()
        last_read = max((each.parameter or 0 for row in words for each in row), default=0)
        scratch = min(len(_SCRATCH), len(sizes) - 1 - last_read)
        if "make_tensor_descriptor" in text:  # it reads the first scratch pointer
            scratch = len(_SCRATCH)
    if len(found) + scratch != len(sizes) or max(sizes) > _POINTER:
        return None
    return _with_scratch([Argument(name, Shape()) for name in found], sizes)


def _from_dwarf(analysis: Analysis) -> list[Argument] | None:
    with suppress(SassviewError), debug_info.reading(analysis.section.cubin):  # the listing warns of damage
        if place := debug_info.dwarf(analysis.section):
            from sassview.model.naming import dwarf_types

            return dwarf_types.arguments(*place)
    return None


def _agree(written: Shape, signed: Shape) -> bool:
    if written.pointer is None or signed.pointer is None:
        return True
    kinds = (written.type, signed.type)
    return written.pointer == signed.pointer and len({each.is_float for each in kinds if each}) < 2


def _from_cuda(analysis: Analysis, text: files.Text | None, line: int) -> Iterator[Found]:
    """The signature has the types that templates were given, and the source has the names."""
    section, code = analysis.section, cuda_text.without_comments(text.content) if text else ""
    headers = list(files.of(analysis).headers(text)) if text else []
    known = cuda_text.Types()
    if text and not text.stale:
        known = cuda_text.Types("\n".join([code, *map(cuda_text.without_comments, headers)]))
    signature = [Argument("", known.shape(each)) for each in names.parameter_types(section.demangled)]
    yield Origin.SOURCE, signature
    for kernel in re.findall(r"\w+", names.template(section.demangled))[-1:]:
        for found in cuda_text.declarations(code, kernel, line, known):
            if all(_agree(a.shape, b.shape) for a, b in zip(found, signature, strict=False)):
                yield Origin.SOURCE, found


def _candidates(analysis: Analysis) -> Iterator[tuple[Origin, list[Argument] | None]]:
    own = files.of(analysis)
    yield Origin.DEBUG, _from_dwarf(analysis)
    yield Origin.TRITON, triton_arguments(analysis)
    text, line = (own.source(own.start.file), own.start.line) if own.start else (None, 0)
    if text and text.path.suffix == ".py":
        yield Origin.SOURCE, None if text.stale else _from_python(analysis, text.content, line)
    else:
        yield from _from_cuda(analysis, text, line)
    for each in own.ptx():
        yield Origin.SOURCE, ptx_text.arguments(each, analysis.section.name)


def of(analysis: Analysis) -> list[tuple[Argument, Origin]]:
    """By number. The first file that knows a name gives it, and likewise a type. Sizes are the cubin's."""
    sizes = _sizes(analysis)
    found = [(Argument("", Shape(size=size)), Origin.PLACE) for size in sizes]
    named = False  # by one file, since the next may be of another overload
    for origin, arguments in _candidates(analysis) if sizes else ():
        if arguments is None or not _fits(arguments, sizes):
            continue
        for number, ((name, shape), size) in enumerate(zip(arguments, sizes, strict=True)):
            (old_name, old), old_origin = found[number]
            if old.pointer is None and shape.size == size:
                old = shape._replace(spelled=old.spelled or shape.spelled)
            old = old._replace(spelled=old.spelled or shape.spelled)
            takes = name and not old_name and (not named or name not in (each.name for each, _ in found))
            found[number] = (Argument(name, old), origin) if takes else (Argument(old_name, old), old_origin)
        named |= any(each.name for each in arguments)
        if all(each.name and each.shape.pointer is not None for each, _ in found):
            break
    return found
