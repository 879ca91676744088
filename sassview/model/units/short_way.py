"""Disassembles each distinct encoding of some functions once, where that gives nvdisasm's own listing."""

import shutil
from collections.abc import Sequence

from sassview.binary.cubin import marks
from sassview.binary.cubin.cubin import Cubin
from sassview.errors import InputError
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.workspace import Workspace, scratch_error
from sassview.sass.text import distinct
from sassview.toolchain import nvdisasm
from sassview.toolchain.locate import Tool

_FIRST_SM, _FIRST_RELEASE = 75, (13,)  # those that have been compared


def _printed(tool: Tool, section: CodeSection, code: bytes, workspace: Workspace) -> dict[int, str]:
    """Empty if nvdisasm has any complaint."""
    path, arch = workspace.new_folder() / "samples", section.arch
    flags = (
        "-novliw",
        "-ndf",
        "-base",
        hex(distinct.BASE),
        "-b",
        f"SM{arch.sm}{arch.suffix.replace('f', 'a')}",
    )
    try:
        path.write_bytes(code)
        text, warnings = nvdisasm.run(tool, path, flags)
    except nvdisasm.RefusedError:
        return {}
    except OSError as error:
        raise scratch_error(error) from error
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)
    return {} if warnings else distinct.lines(text)


def fetch(tool: Tool, cubin: Cubin, sections: Sequence[CodeSection]) -> dict[CodeSection, distinct.Rows]:
    """Those that it can do, if the first is among them."""
    if sections[0].arch.sm < _FIRST_SM or tool.version < _FIRST_RELEASE:
        return {}
    sound = (each for each in sections if each.code_bytes and not (each.code.damage or each.code_bytes % 16))
    try:
        reader = marks.Reader(cubin)
        known = {each: own for each in sound if (own := reader.of(each.code)) and distinct.can_take(own)}
    except InputError:
        return {}
    if sections[0] not in known:
        return {}
    samples = distinct.Samples(
        cubin.data[each.code.offset : each.code.offset + each.code.size] for each in known
    )
    texts = _printed(tool, sections[0], samples.code, sections[0].unit.workspace)
    return {
        section: rows
        for (section, own), order in zip(known.items(), samples.orders, strict=True)
        if (rows := distinct.rows(texts, order, own))
    }
