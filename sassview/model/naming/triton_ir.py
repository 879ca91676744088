"""Reads a kernel's arguments and assignments from the .source, .ttir and .ttgir files of Triton's cache."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sassview.model.naming import shapes
from sassview.model.naming.assignments import Assignment, Holds, Step
from sassview.model.naming.shapes import Argument, Shape
from sassview.sass.listing import Location
from sassview.sass.semantics import types
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES

_FLOATS = {each.name: each for each in (types.F16, types.BF16, types.F32, types.F64)}
_NUMBERS = _FLOATS | {"f8E4M3FN": types.E4M3, "f8E5M2": types.E5M2, "i1": types.U8}
_NUMBERS |= {"i32": types.S32, "i64": types.S64}
_ALIAS = re.compile(r'(?m)^\s*(#loc\d*) = loc\("(.*)"(?::(\d{1,9}):\d+|\((#loc\d*)\))\)\s*$')
_OPERATION = re.compile(r'\s*(%[\w.$-]+) = "?([\w.]+)(.*) loc\((#loc\d*)\)\s*')
_STEPS = {
    f"{dialect}.{name}": step
    for step, dialect, each in (
        (Step.LOAD, "tt", "load descriptor_load"),
        (Step.ADD, "tt", "addptr"),
        (Step.ADD, "arith", "addi addf subi subf"),
        (Step.ADD, "math", "fma"),
        (Step.MULTIPLY, "arith", "muli mulf"),
        (Step.DIVIDE, "arith", "divf divsi divui remsi remui"),
        (Step.SHIFT, "arith", "shli shrsi shrui"),
        (Step.BITS, "arith", "andi ori xori"),
        (Step.COMPARE, "arith", "cmpi cmpf"),
        (Step.EXTREME, "arith", "maxnumf minnumf maximumf minimumf maxsi minsi maxui minui"),
        (Step.PRODUCT, "tt", "dot dot_scaled"),
        (Step.BUILT_IN, "tt", "get_program_id"),
        (Step.COPY, "tt", "make_range splat"),
    )
    for name in each.split()
}
_ONLY_RESHAPE = ("tt.expand_dims", "tt.broadcast", "tt.reshape", "tt.trans")


def _shape(spelled: str) -> Shape:
    if target := re.fullmatch(r"!tt\.ptr<(\w+)(?:, \d)?>", spelled):
        return shapes.pointer(f"{target[1]}*", _shape(target[1]))
    if spelled in _NUMBERS:
        return shapes.number(spelled, _NUMBERS[spelled])
    if spelled in ("i8", "i16"):  # the IR does not say whether they are signed
        return Shape(spelled, int(spelled[1:]) // 8, pointer=False)
    if spelled.startswith("!tt.tensordesc"):
        tile = re.search(r"(?:\d+x)+\w+", spelled)
        return Shape(f"tensor map of {tile[0]}" if tile else "tensor map", TENSOR_MAP_BYTES, pointer=False)
    return Shape(spelled)


def arguments(text: str, kernel: str) -> list[Argument] | None:
    """Without those that were specialised away. Before Triton 3.5 they have no names."""
    head = re.search(rf'func (?:public )?@"?{re.escape(kernel)}"?\((.*)', text)
    if head is None:
        return None
    found = []
    for each in head[1].split("%")[1:]:
        if not (match := re.match(r"([\w.$-]+): (![\w.]+<[^{}()]*>|\w+)", each)):
            return None
        named = re.search(r' loc\("([^"]*)"[()]', each)
        name = named[1] if named else "" if re.fullmatch(r"arg\d+", match[1]) else match[1]
        found.append(Argument(name, _shape(match[2])))
    return found


class _Operation(NamedTuple):
    name: str  # of the variable that its statement assigns
    place: Location
    result: str
    kind: str
    rest: str


def _operations(text: str) -> Iterator[_Operation | None]:
    """None for one that belongs to no assignment."""
    aliases = {match[1]: match for match in _ALIAS.finditer(text)}
    for line in text.split("\n"):
        if "arith.constant" in line or "scf.for" in line:
            yield from [None] * ("scf.for" in line)
        elif (
            (match := _OPERATION.fullmatch(line))
            and (named := aliases.get(match[4]))
            and (place := aliases.get(named[4]))
            and place[3]
        ):
            yield _Operation(named[2], Location(place[2], int(place[3])), match[1], match[2], match[3])
        elif line.strip():
            yield None


def _assignment(name: str, operations: list[_Operation]) -> Assignment:
    work = [each for each in operations if each.kind not in _ONLY_RESHAPE]
    last = (work or operations)[-1]
    step = _STEPS.get(last.kind, Step.OTHER) if work else Step.COPY
    if step is Step.ADD and any(
        e.kind == "tt.dot" and e.result in re.findall(r"%\w+", last.rest) for e in work
    ):
        step = Step.PRODUCT  # the sum is merged into it
    result = last.rest.rpartition(" : ")[2]
    result = re.split(" -> | to ", result)[-1] if last.kind != "tt.addptr" else "!tt.ptr"
    holds = Holds.FLOAT if re.search(r"(?:\b|x|<)b?f\d+", result) else Holds.INTEGER
    if step is Step.COMPARE or re.search(r"(?:\b|x)i1\b", result):
        holds = Holds.TRUTH
    elif "!tt.ptr" in result and step is not Step.LOAD:
        holds = Holds.POINTER
    own = {each.result for each in operations}
    read = (used for each in operations for used in re.findall(rf"%{re.escape(name)}(?:_\d+)?\b", each.rest))
    return Assignment(
        name,
        min(each.place.line for each in operations),
        step,
        holds,
        updates=any(each not in own for each in read),
        single=len(work) == 1,
    )


def statements(text: str) -> dict[Location, Assignment | None]:
    """Every operation of a statement carries the name that it assigns, and the last gives the result."""
    found: dict[Location, Assignment | None] = {}
    for name, group in itertools.groupby(_operations(text), lambda each: each.name if each else ""):
        if name and (operations := list(filter(None, group))):
            assignment = _assignment(name, operations)
            for place in {each.place for each in operations}:
                # A loop that is unrolled in Python repeats a line.
                found[place] = assignment if found.get(place, assignment) == assignment else None
    return found
