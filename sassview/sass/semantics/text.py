"""What an instruction does as statements in the manner of CUDA C++: `if (P0) R4 += R7 * R6`."""

from collections.abc import Iterable

from sassview.sass import registers
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import (
    Async,
    Atomic,
    Barrier,
    Branch,
    Effect,
    Flow,
    Hint,
    Load,
    Matrices,
    Meaning,
    Place,
    Reduction,
    Set,
    Store,
    Sync,
    Work,
)
from sassview.sass.semantics.expression_text import BUILT_IN as BUILT_IN
from sassview.sass.semantics.expression_text import Words, is_float, product_name
from sassview.sass.semantics.literals import number_text as number_text
from sassview.sass.semantics.syntax import Text, call, cast, choice, signed_sum
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, PRED, Type

_CALLS = {
    Sync.BLOCK: "bar_sync",
    Sync.BLOCK_ARRIVE: "bar_arrive",
    Sync.WARP: "__syncwarp",
    Sync.PRODUCTS_BEGIN: "wgmma_fence",
    Sync.PRODUCTS_WAIT: "wgmma_wait",
    Sync.COMMIT_COPIES: "cp_async_commit",
    Sync.COMMIT_BULK: "cp_async_bulk_commit",
    Sync.MBARRIER_AFTER_PRODUCTS: "tcgen05_commit",
    Sync.REGISTERS: "setmaxnreg",
    Work.COPY: "cp_async",
    Work.BULK_COPY: "cp_async_bulk",
    Work.TENSOR_LOAD: "tma_load",
    Work.TENSOR_STORE: "tma_store",
}
_FENCES = {"cta": "__threadfence_block()", "gpu": "__threadfence()", "sys": "__threadfence_system()"}
# The inputs that go without saying.
_USUAL = {"when": 1, "adds": 1, "lanes": 0xFFFFFFFF, "threads": 0, "arrivals": 1, "sparsity": 0}
_UNNAMED = {
    "a",
    "a_descriptor",
    "b_descriptor",
    "c",
    "barrier",
    "lanes",
    "at",
    "value",
    "remaining",
    "registers",
}
_COMPOUND = {Op.MULTIPLY: "*=", Op.AND: "&=", Op.OR: "|=", Op.XOR: "^="}
_ATOMICS = {"EXCH": "Exch", "CAS": "CAS", "CAST": "CAS_succeeds"}


def _matrices(verb: str, matrices: Matrices) -> str:
    return f"{verb}_x{matrices.number}" + "_trans" * matrices.transposed


def _reduction(reduction: Reduction | None) -> list[str]:
    kinds = [reduction.type.name] if reduction and reduction.type else []
    return [reduction.name.lower(), *kinds] if reduction else []


class Statements(Words):
    """Writes effects. A subclass may know more of addresses, descriptors and targets."""

    def access(self, place: Place, kind: Type) -> Text:
        """What lies there, as one or more values of this type."""
        return Text(f"{place.space}[{self.text(place.address).text}]")

    def pointer(self, place: Place, kind: Type | None = None) -> Text:
        return Text(f"&{self.access(place, kind or B32).text}")

    def target(self, node: Expr) -> str:
        return self.text(node).text

    def assigned(self, targets: Iterable[Expr | None], value: str, sign: str = "=") -> str:
        named = [self.target(each) for each in targets if each]
        return f"{', '.join(named)} {sign} {value}" if named else value

    def is_same(self, a: Expr, b: Expr) -> bool:
        """Whether they are written alike."""
        return a.op is b.op is Op.REGISTER and a.detail == b.detail and a.type.bits == b.type.bits

    def _increase(self, target: Expr, value: Expr) -> tuple[bool, Text] | None:
        """What is added to the target, and whether it is subtracted instead."""
        if value.op is Op.MMA and self.is_same(target, value.args[2]):
            return False, self.text(value._replace(args=value.args[:2] + value.args[3:]))
        if value.op not in (Op.ADD, Op.FMA) or self.options(value.detail):
            return None
        if value.op is Op.FMA:
            return self.factors(value) if self.is_same(target, value.args[2]) else None
        at = next((at for at, each in enumerate(value.args) if self.is_same(target, each)), None)
        if at is None:
            return None
        rest = value.args[:at] + value.args[at + 1 :]
        if is_float(value) and Op.MULTIPLY in (
            node.op for node in (rest[0], *rest[0].args[: rest[0].op is Op.NEGATE])
        ):
            return None
        return self.term(rest[0]) if len(rest) == 1 else (False, signed_sum(map(self.term, rest)))

    def assignment(self, target: Expr, value: Expr) -> str:
        if increase := self._increase(target, value):
            return self.assigned([target], increase[1].text, "-=" if increase[0] else "+=")
        sign = _COMPOUND.get(value.op) if value.type != PRED and len(value.args) == 2 else None
        if sign and not self.options(value.detail) and not (value.detail and value.detail.scale):
            for own, other in (value.args, value.args[::-1]):
                if self.is_same(target, own):
                    shown = self.text(other) if value.op is Op.MULTIPLY else self._bits(other)
                    return self.assigned([target], shown.text, sign)
        return self.assigned([target], self.text(value).text)

    def loaded(self, load: Load) -> Text:
        if load.matrices or load.reduction:
            name = _matrices("ldmatrix", load.matrices) if load.matrices else "multimem"
            return call(name, [self.pointer(load.place)], _reduction(load.reduction))
        value = self.access(load.place, load.type)
        return cast(load.type, value) if load.type.bits < 32 else value

    def _load(self, load: Load) -> str:
        value = self.loaded(load)
        return self.assigned(
            load.targets, (choice(self.text(load.when), value, Text("0")) if load.when else value).text
        )

    def _store(self, store: Store) -> str:
        values = self.texts(store.values)
        if store.matrices:
            return call(_matrices("stmatrix", store.matrices), [self.pointer(store.place), *values]).text
        target = self.access(store.place, store.values[0].type)
        return f"{target.text} = {', '.join(each.text for each in values)}"

    def _atomic(self, atomic: Atomic) -> str:
        assert atomic.reduction is not None
        name, kind = atomic.reduction
        assert kind is not None
        count = 8 * atomic.place.size // kind.bits
        is_plain = kind.kind == "u" and name not in ("MIN", "MAX") and count == 1
        marks = [] if is_plain else [kind.name + f"x{count}" * (count > 1)]
        arguments = [self.pointer(atomic.place, kind), *self.texts(atomic.operands)]
        made = call(f"atomic{_ATOMICS.get(name, name.title())}", arguments, marks)
        return self.assigned((each.target for each in atomic.results), made.text)

    def jump(self, branch: Branch) -> str:
        verbs = {Flow.JUMP: "goto", Flow.CALL: "call", Flow.RETURN: "return to", Flow.EXIT: "exit"}
        target = f" {self.text(branch.target).text}" if branch.target else ""
        return "__trap()" if branch.traps else verbs[branch.flow] + target

    def _branch(self, branch: Branch) -> str:
        return self.guarded(branch.when, [self.jump(branch)])

    def argument(self, work: Barrier | Async, name: str, value: Expr) -> str:
        return ("" if name in _UNNAMED else f"{name}=") + self.text(value).text

    def operation_name(self, work: Barrier | Async) -> str:
        marks = list(work.options)
        if isinstance(work, Async):
            marks = [
                *([product_name(work.product)] if work.product else []),
                *marks,
                *_reduction(work.reduction),
            ]
        return "_".join((_CALLS.get(work.kind, work.kind), *marks))

    def operation(self, work: Barrier | Async) -> str:
        usual = _USUAL | {"bytes": 0} if work.kind is Sync.MBARRIER_ARRIVE else _USUAL
        inputs = {name: each for name, each in work.inputs.items() if each.number != usual.get(name, -1)}
        if work.kind is Sync.BLOCK and work.inputs["barrier"].number == 0 and "threads" not in inputs:
            options = ["count" if each == "popc" else each for each in work.options]
            return call("__syncthreads", self.texts(filter(None, [inputs.get("test")])), options).text
        if work.kind is Sync.FENCE and work.options[0] == "sc" and work.options[-1] in _FENCES:
            return _FENCES[work.options[-1]]
        adds = "c" in inputs and work.targets[0] and self.is_same(work.targets[0], inputs["c"])
        if adds := adds and "adds" not in inputs:
            del inputs["c"]
        arguments = [self.pointer(each).text for each in work.places]
        if coordinates := [inputs.pop(name) for name in list(inputs) if name.startswith("coordinate")]:
            arguments.append("{" + ", ".join(each.text for each in self.texts(coordinates)) + "}")
        arguments += [self.argument(work, name, each) for name, each in inputs.items()]
        made = f"{self.operation_name(work)}({', '.join(filter(None, arguments))})"
        return self.assigned(work.targets, made, "+=" if adds else "=")

    def effect(self, each: Effect) -> str:
        match each:
            case Set():
                return self.assignment(each.target, each.value)
            case Load():
                return self._load(each)
            case Store():
                return self._store(each)
            case Atomic():
                return self._atomic(each)
            case Branch():
                return self._branch(each)
            case Barrier() | Async():
                return self.operation(each)
            case Hint():
                return call(each.name, self.texts(each.inputs)).text
        return f"{registers.summary(each.writes)} = unknown" if each.writes else ""

    def guarded(self, guard: Expr, steps: list[str]) -> str:
        text = "; ".join(steps)
        if guard == build.TRUE:
            return text
        return f"if ({self.text(guard).text}) " + (f"{{ {text} }}" if steps[1:] else text)

    def overlaps(self, target: Expr, value: Expr) -> bool:
        return bool(target.registers & value.registers)

    def steps(self, effects: Iterable[Effect]) -> list[str]:
        """In an order in which none reads what an earlier one has written."""
        found = list(effects)
        sets = [each for each in found if isinstance(each, Set)]
        if len(sets) < 2 or len(sets) < len(found):
            return list(filter(None, map(self.effect, found)))
        for order in (sets, sets[::-1]):
            if not any(
                self.overlaps(each.target, later.value)
                for at, each in enumerate(order)
                for later in order[at + 1 :]
            ):
                return list(map(self.effect, order))
        values = ", ".join(self.text(each.value).text for each in sets)
        return [self.assigned((each.target for each in sets), values)]


def expression(tree: Expr) -> str:
    return Words().text(tree).text


def of(meaning: Meaning) -> str:
    """One instruction, over its own registers."""
    words = Statements()
    return words.guarded(
        meaning.guard, words.steps(meaning.effects) or ["unknown" if meaning.unknown else "nothing"]
    )
