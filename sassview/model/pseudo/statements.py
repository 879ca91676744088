"""Writes one row of pseudo-code."""

import re
from itertools import accumulate

from sassview.analysis.dataflow import arguments, terms, values, wide
from sassview.analysis.dataflow.folding import Statement
from sassview.analysis.dataflow.purposes import Purpose
from sassview.analysis.registers import abi
from sassview.binary import names
from sassview.model import parameters
from sassview.model.pseudo import addresses, descriptors
from sassview.model.pseudo.line import Line
from sassview.model.pseudo.loops import Braces
from sassview.model.pseudo.operands import Context, Operands
from sassview.model.pseudo.sources import has_slow_path
from sassview.model.references import calls, data
from sassview.sass import control, registers, tokens
from sassview.sass.semantics import build, effects, types
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES
from sassview.sass.semantics.effects import (
    Async,
    Barrier,
    Branch,
    Effect,
    Flow,
    Hint,
    Load,
    Opaque,
    Set,
    Store,
    Sync,
    Work,
)
from sassview.sass.semantics.syntax import UNARY, Text, call, cast, choice, signed_sum
from sassview.sass.semantics.tree import Expr, Mode, Op, Relation
from sassview.sass.semantics.types import B32, B64, F32, F64, PRED, U32

_BOOKKEEPING = (Sync.REJOIN_BEGIN, Sync.REJOIN, Sync.REJOIN_LEAVE)
_IDLE = ("nop", "yield", "endcollective")
_GROUP_WAITS: dict[object, str] = {
    Sync.COMMIT_COPIES: "cp_async_wait",
    Sync.COMMIT_BULK: "cp_async_bulk_wait",
}
_TRAILING = re.compile(r"_(transposed[AB]|neg[AB]|commits|2cta)(?=_|$)")
_FIXED = re.compile(r"[-|~]*(c\[|[0-9])")  # an operand that is no register
_SET_UP = ("stack_top", "memory_descriptor")
_FLOATS = {"float": F32, "double": F64}
_MOST_CASES, _LONGEST_CALLEE = 6, 48


def _flushes(nodes: list[Expr]) -> bool:
    """Whether all its work on single floats takes subnormal ones as zero."""
    modes = [
        (each.detail.detail if each.op is Op.EACH else each.detail)
        for each in nodes
        if each.args and (each.op is Op.EACH or each.args[0].type == F32)
    ]
    flags = {each.flush for each in modes if isinstance(each, Mode | Relation)}
    return flags == {True}


class Writer(Operands):
    """For one line."""

    def __init__(self, context: Context, row: int, braces: Braces | None = None) -> None:
        super().__init__(context)
        self.row, self.braces, self.remarks = row, braces, list[str]()
        self.instruction = context.analysis.listing.instructions[row]
        self.statement: Statement | None = None

    # Assignments

    def target(self, node: Expr) -> str:
        self.writing = True
        text = self.text(node).text
        self.writing = False
        return text

    def is_same(self, a: Expr, b: Expr) -> bool:
        words = [each.args if each.op is Op.JOIN else (each,) for each in (a, terms.bare(b))]
        keys = [[word.op is Op.VALUE and word.detail.name[:2] for word in each] for each in words]
        return keys[0] == keys[1] and all(keys[0])

    def overlaps(self, target: Expr, value: Expr) -> bool:
        return bool(
            {each.name[:2] for each in values.leaves(target)}
            & {each.name[:2] for each in values.leaves(value)}
        )

    def _step(self, target: Expr, value: Expr) -> str | None:
        """Of a pointer, in its elements."""
        total, size = addresses.of(value), self._element_size(target)
        at = next(
            (
                at
                for at, (factor, term) in enumerate(total.terms)
                if factor == 1 and self.is_same(target, term)
            ),
            None,
        )
        if size is None or at is None or value.op is not Op.ADD:
            return None
        if (index := total.without(at).divided(size[0])) is None:
            return self.assigned([target], self.text(value).text)
        addends = self._addends(index)
        if len(addends) == 1 and addends[0][0]:
            return self.assigned([target], addends[0][1].text, "-=")
        return self.assigned([target], signed_sum(addends).text, "+=")

    def assignment(self, target: Expr, value: Expr) -> str:
        role, value = self.role(target), terms.bare(value)
        if value.op is Op.SELECT:
            test, a, b = value.args
            for when, new, old in ((test, a, b), (terms.invert(test), b, a)):
                if self.is_same(target, old):
                    return self.guarded(when, [self.assignment(target, new)])
        if value.op is Op.NUMBER and target.op is Op.JOIN and not role.pair and not target.args[2:]:
            words = [terms.part(value, at, B32) for at in (0, 32)]
            if words[0] == words[1]:
                return self.assigned(target.args[:1], self.assignment(target.args[1], words[1]))
        is_unknown = value.op is Op.NUMBER and role.purpose is Purpose.UNKNOWN and not value.type.is_float
        if is_unknown and role.is_half:
            value = terms.typed(value, U32) if value.type.bits == 32 else value
        elif value.op in (Op.VALUE, Op.JOIN) or is_unknown:  # a copy
            value = terms.typed(value, types.untyped(value.type.bits)) if value.type != PRED else value
        elif role.type and role.type.bits == value.type.bits and value.op is not Op.MMA:
            is_tiny = 0 < (value.number or 0) < 1 << role.type.fraction  # the variable also holds integers
            value = value if is_tiny else terms.typed(value, role.type)
        elif value.type.kind == "b" and role.purpose not in (
            Purpose.UNKNOWN,
            Purpose.FLOAT,
            Purpose.FRAGMENT,
            Purpose.ACCUMULATOR,
        ):
            value = terms.integer(value)
        is_link = value.op is Op.SYMBOL and "@srel" in value.detail
        if is_link or (value.op is Op.NUMBER and value.detail == self._return_address()):
            return self.assigned([target], "return_address")
        return self._step(target, value) or super().assignment(target, value)

    def _return_address(self) -> int | None:
        """That of a call at the end of this row's block."""
        analysis = self.context.analysis
        block, listing = analysis.flow.block_at(self.row), analysis.listing
        if block not in analysis.flow.calls:
            return None
        return (
            listing.addresses[analysis.flow.blocks[block][-1]]
            - listing.base
            + control.instruction_size(listing.sm)
        )

    # Memory

    def loaded(self, load: Load) -> Text:
        if load.matrices or load.reduction:
            return super().loaded(load)
        target = next(filter(None, load.targets), build.number(0))
        kind = self.data_type(target, load.place.size)
        kind = load.type if load.type.bits < 32 and not kind.is_float else kind
        value = self.access(load.place, kind)
        said = (
            kind.is_float
            or kind.name in value.text.partition("[")[0]
            or self.is_declared_as(load.place, kind)
        )
        return value if load.type.bits >= 32 or said else cast(kind, value)

    def _loaded(self, node: Expr) -> Text:
        load: Load = node.detail
        whole = node.type.bits == 8 * load.place.size and node.type.is_float
        place = load.place._replace(address=node.args[0])
        whole |= node.type.bits == 64 and node.type.kind in "us"
        return self.access(place, node.type) if whole else self.loaded(load._replace(place=place, targets=()))

    def _part(self, node: Expr) -> Text:
        source = terms.bare(node.args[0])
        if source.op is Op.LOADED and node.type.is_float and node.type.bits == 8 * source.detail.place.size:
            return self._loaded(source._replace(type=node.type))
        return super()._part(node)

    def _store(self, store: Store) -> str:
        if store.matrices:
            return super()._store(store)
        kind, pointer = self.data_type(store.values[0], store.place.size), self._place(store.place)
        stored = []
        for each in map(terms.bare, store.values):
            own = pointer.declared if pointer else None
            if (
                each.op is Op.PART
                and not each.detail
                and (kind.is_float or (own and own.bits == each.type.bits))
            ):
                stored.append(terms.typed(each.args[0], B32) if each.args[0].type.bits == 32 else each)
            elif each.op in (Op.NUMBER, Op.SELECT) and own and own.bits == each.type.bits:
                stored.append(terms.typed(each, own))
            else:
                stored.append(each)
        return (
            f"{self.access(store.place, kind).text} = {', '.join(each.text for each in self.texts(stored))}"
        )

    # Tensor cores and barriers

    def argument(self, work: Barrier | Async, name: str, value: Expr) -> str:
        if (
            name.endswith("descriptor")
            and (upper := terms.part(value, 32, U32).number) is not None
            and (fields := descriptors.layout(upper))
        ):
            return call("tile", [self.text(terms.part(value, 0, U32)), *map(Text, fields)]).text
        if name == "shape" and isinstance(work, Async) and descriptors.product(work):
            return ""
        if (
            name == "sparsity"
            and isinstance(work, Async)
            and "sparse" not in (descriptors.product(work) or "sparse")
        ):
            return ""
        if name == "state" and (count := descriptors.arrivals(value.number or 0)):
            return f"count={count}"
        if name == "bytes" and work.kind is Work.COPY and value.number == work.places[0].size:
            return f"{value.number}"
        return super().argument(work, name, value)

    def operation_name(self, work: Barrier | Async) -> str:
        if work.kind is Sync.MBARRIER_TEST:
            return "mbarrier_try_wait" if work.options else "mbarrier_test_wait"
        if isinstance(work, Async) and (shape := descriptors.product(work)):
            return "_".join((work.kind, shape, *work.options[1:]))
        return super().operation_name(work)

    def operation(self, work: Barrier | Async) -> str:
        analysis = self.context.analysis
        if work.kind is Sync.SCOREBOARD and len(work.inputs) == 1 and (boards := analysis.scoreboards):
            [(name, remaining)] = work.inputs.items()
            setters = (analysis.listing.instructions[at] for at in boards.producers(self.row, int(name[2:])))
            waits = {
                _GROUP_WAITS.get(getattr(one.meaning.effects[0], "kind", None))
                for one in setters
                if one.meaning.effects
            }
            if len(waits) == 1 and (wait := waits.pop()):
                return call(wait, [self.text(remaining)]).text
        for place in effects.places(self.instruction.meaning.effects[0]):
            if (
                place.size == TENSOR_MAP_BYTES
                and isinstance(work, Async)
                and (found := self.context.constants.tensor_map(self.row, place.address))
            ):
                marks = (self.marks.mark(tokens.Role.SPECIAL, each.text, each.subject) for each in found)
                self.remarks.append(f"map {' or '.join(marks)}")
        made = super().operation(work)
        if not (isinstance(work, Async) and work.kind in (Work.PRODUCT, Work.TENSOR_PRODUCT)):
            return made
        name, _, rest = made.partition("(")  # a long name would hide the operands
        flags = "".join(f", {each}" for each in _TRAILING.findall(name))
        return f"{_TRAILING.sub('', name)}({rest[:-1]}{flags})"

    # Control

    def _callee(self, branch: Branch) -> str:
        analysis = self.context.analysis
        assert branch.target is not None
        if branch.target.op is Op.SYMBOL:
            return self.text(branch.target).text
        found = calls.of(analysis).get(self.row)
        if found and found.route is calls.Route.DIRECT and found.callees:
            title = names.shorten(data.title(found.callees[0].symbol), _LONGEST_CALLEE)
            return self.marks.mark(tokens.Role.LABEL, title)
        return f"(*{self.text(branch.target).text})"

    def _is_link(self, operand: Expr) -> bool:
        """The stack pointer, or where a subroutine returns to."""
        back = self._return_address()
        return 1 << operand.detail.bit == registers.STACK_POINTER or values.look_far(operand).number == back

    def _as_declared(self, given: list[Expr]) -> list[Expr] | None:
        """The arguments of an outside callee whose mangled name has only numbers and pointers."""
        analysis, callee = self.context.analysis, self.instruction.targets[:1]
        if self.row not in analysis.flow.abi_calls or not callee or not callee[0].startswith("_Z"):
            return None
        passed, spelled = (
            arguments.of_call(analysis.dataflow, self.row),
            names.parameter_types(names.demangle(callee[0])),
        )
        # A member function also takes `this`, and its name does not tell it from one in a namespace.
        if (
            callee[0].startswith("_ZN")
            or len(passed) != len(given)
            or not all(map(parameters.is_scalar, spelled))
        ):
            return None
        words, found = {bits[0]: each for bits, each in zip(passed, given, strict=True)}, []
        for each in spelled:
            is_wide, free = (
                not parameters.is_number(each) or "long" in each or each == "double",
                sorted(words),
            )
            first = next((at for at in free if not is_wide or (not at % 2 and at + 1 in words)), None)
            if first is None:
                return None
            value = wide.joined(words.pop(first), words.pop(first + 1)) if is_wide else words.pop(first)
            found.append(terms.typed(value, _FLOATS[each]) if each in _FLOATS else value)
        return found

    def _drivers_signature(self) -> abi.Signature | None:
        """For a call through a register that holds one of its functions."""
        found = calls.of(self.context.analysis).get(self.row) if not abi.signature(self.instruction) else None
        is_sure = found and found.route is calls.Route.DIRECT and found.callees
        return abi.signature_of(found.callees[0].symbol) if found and is_sure else None

    def _call(self, branch: Branch) -> str:
        assert self.statement is not None
        given = list(self.statement.operands)
        if self._return_address() is not None:
            given = [each for each in given if not self._is_link(each)]
        declared, analysis = self._as_declared(given), self.context.analysis
        results = list(self.statement.results)
        if known := self._drivers_signature():
            declared = _by_signature(given, known)
            results = results[: len(known.result)]
        shown = self.texts(_grouped(given) if declared is None else declared)
        is_guess = declared is None and self.row in analysis.flow.abi_calls
        if is_guess and arguments.may_have_more(analysis.dataflow, self.row):
            shown.append(Text("…"))
        made = call(self._callee(branch), shown).text
        return self.assigned(_grouped(results), made)

    def jump(self, branch: Branch) -> str:
        flow, listing = self.context.analysis.flow, self.context.analysis.listing
        targets = flow.jumps.get(self.row)
        if branch.flow is Flow.RETURN:
            return "return"
        if branch.flow is Flow.EXIT and not branch.traps:
            return (
                "return"
                if listing.kernel and flow.block_at(self.row) in flow.routines[0].blocks
                else "exit()"
            )
        if targets is None:
            return self._call(branch) if branch.flow is Flow.CALL else super().jump(branch)
        assert branch.target is not None
        if branch.target.op is Op.SYMBOL:
            return f"goto {self.text(branch.target).text}"
        labels = (Expr(Op.SYMBOL, U32, (), each) for each in self.instruction.targets[:_MOST_CASES])
        cases = ", ".join(each.text for each in self.texts(labels)) + ", …" * (len(targets) > _MOST_CASES)
        self.remarks += [f"one of {cases}"] if cases else []
        return f"goto *{self.text(branch.target).within(UNARY)}"

    def _control(self, guard: Expr, branch: Branch) -> str:
        when, text = terms.bitwise(Op.AND, guard, branch.when), self.jump(branch)
        if self.braces and self.row in self.braces.starts:
            self.remarks.append(text)
            return f"}} while ({self.text(when).text})"
        end = self.braces.at(self.row)[1] if self.braces else None
        if end is not None and self.context.analysis.flow.jumps.get(self.row) == (end + 1,):
            self.remarks.append(text)
            text = "break"
        return self.guarded(when, [text])

    # The whole row

    def _unknown(self, statement: Statement) -> str:
        name = self.marks.mark(tokens.Role.OPCODE, self.instruction.mnemonic)
        own = self.instruction
        fixed = [each for each in own.operands if _FIXED.match(each)]
        fixed = [self.marks.mark(tokens.Role.NUMBER, each) for each in (*fixed, *own.targets)]
        made = call(name, [*self.texts(statement.operands), *map(Text, dict.fromkeys(fixed))]).text
        self.remarks.append("not modelled")
        return self.assigned(statement.results, made)

    def _is_idle(self, effect: Effect) -> bool:
        """Whether it is the machine's own business, and none of the program's."""
        if isinstance(effect, Set) and effect.target.op is not Op.SPECIAL:
            value = terms.bare(effect.value)
            is_set_up = (
                value.op is Op.CONSTANT
                and value.detail == 0
                and self.context.constants.launch.get(value.args[0].number or 0) in _SET_UP
            )
            touches_barrier = (self.instruction.reads | self.instruction.writes) & registers.BARRIER.mask
            is_link = value.op is Op.NUMBER and value.detail == self._return_address()
            return bool(is_set_up or touches_barrier or is_link or self.is_same(effect.target, value))
        if isinstance(effect, Branch):
            return self.context.analysis.flow.jumps.get(self.row) == (self.row + 1,)
        return (isinstance(effect, Barrier) and effect.kind in _BOOKKEEPING) or (
            isinstance(effect, Hint) and effect.name in _IDLE
        )

    def _body(self, statement: Statement) -> str:
        guard, own = (
            statement.meaning.guard,
            [each for each in statement.meaning.effects if not isinstance(each, Opaque)],
        )
        if not own and statement.meaning.effects:
            return self.guarded(guard, [self._unknown(statement)])
        if len(own) == 1 and isinstance(own[0], Branch):
            return self._control(guard, own[0])
        if len(own) == 1 and isinstance(own[0], Set) and guard != build.TRUE:
            value = terms.bare(own[0].value)
            if value.op is Op.SELECT and any(self.is_same(own[0].target, each) for each in value.args[1:]):
                keeps = self.is_same(own[0].target, value.args[1])
                test = terms.invert(value.args[0]) if keeps else value.args[0]
                made = self.assignment(own[0].target, value.args[1 + keeps])
                return self.guarded(terms.bitwise(Op.AND, guard, test), [made])
        if statement.otherwise and isinstance(load := own[0], Load):
            kind = self.data_type(next(filter(None, load.targets)), 4)
            other = self.text(terms.typed(statement.otherwise, kind if kind.bits == 32 else B32))
            loaded = self.loaded(load)
            loaded = choice(self.text(load.when), loaded, Text("0")) if load.when else loaded
            return self.assigned(load.targets, choice(self.text(guard), loaded, other).text)
        return self.guarded(guard, self.steps(own) or ["nothing"])

    def line(self, statement: Statement, *, alone: bool = True) -> Line:
        """Unless it is `alone`, more may follow on its line."""
        self.statement, meaning = statement, statement.meaning
        nodes = [*meaning.nodes(), *meaning.guard.nodes()]
        self.flush_is_said = _flushes(nodes)
        text = "; ".join([*map(self.effect, statement.copies), self._body(statement)])
        self.remarks += ["fast path"] * (alone and any(map(has_slow_path, nodes)))
        ordered = any(
            isinstance(each, Load | Store) and effects.places(each)[0].ordered for each in meaning.effects
        )
        self.remarks += (
            ["ftz"] * self.flush_is_said + ["volatile"] * ordered + ["spill"] * self.instruction.spill
        )
        if remarks := ", ".join(self.remarks):
            text += f"  // {remarks}" if alone else f" /* {remarks} */"
        is_idle = all(map(self._is_idle, meaning.effects)) and not statement.copies
        return self.marks.line(text, self.instruction.category)._replace(folded=statement.folded or is_idle)


def _by_signature(given: list[Expr], known: abi.Signature) -> list[Expr] | None:
    """Some of `given` are pairs already."""
    starts = accumulate((each.type.words for each in given), initial=known.arguments[0][0])
    words, found = dict(zip(starts, given, strict=False)), []
    for first, *rest in known.arguments:
        if first not in words:
            return None
        upper = words.get(rest[0]) if rest else None
        found.append(words[first] if upper is None else wide.joined(words[first], upper))
    return found


def _grouped(words: list[Expr]) -> list[Expr]:
    """With the two words of a pair as one."""
    found: list[Expr] = []
    for each in words:
        if found and found[-1].op is each.op is Op.VALUE and each.detail.name.lower == found[-1].detail.bit:
            found[-1] = Expr(Op.JOIN, B64, (found[-1], each))
        else:
            found.append(each)
    return found
