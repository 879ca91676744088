"""Each variable's name: the user's, else one from the function's files, else its role and register."""

import re
from typing import NamedTuple

from sassview.analysis.dataflow import lifting
from sassview.analysis.dataflow.folding import Name
from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.purposes import Purpose, Purposes, Role
from sassview.analysis.dataflow.values import fingerprint
from sassview.analysis.dataflow.variables import Variable
from sassview.binary.cubin import launch_bank
from sassview.model.analysis import Analysis
from sassview.model.naming import given
from sassview.model.naming.subjects import Chosen, Kind, Named, Origin, Subject
from sassview.sass import registers
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import BF16, F16, F64, PRED, U32
from sassview.toolchain.cancel import Cancelled

_PREFIXES = {
    Purpose.POINTER: "ptr",
    Purpose.SHARED_ADDRESS: "smem",
    Purpose.INDEX: "idx",
    Purpose.ACCUMULATOR: "acc",
    Purpose.FRAGMENT: "frag",
}
_LONG = {Purpose.INDEX: "l", Purpose.COUNTER: "l", Purpose.ACCUMULATOR: "d", Purpose.FRAGMENT: "d"}
_FLOATS = {F64: "d", F16: "h", BF16: "bf"}
_AUTOMATIC = re.compile(
    r"(u?(ptr|smem|l?idx|d?acc|d?frag|wide|l?[ijk]|[fdh]|bf)|U?[RP]|B)\d+(_\w+)?|sp|shared"
)
_MOST_WRITES = 8


class _Plain(NamedTuple):
    """A name before it is told apart from equal ones."""

    text: str
    origin: Origin


def subject_of(variable: Variable, role: Role) -> Subject:
    head = role.pair[0] if role.pair else variable
    return Subject(Kind.VALUE if head.writes else Kind.INPUT, head.first, head.bit)


def _number(bit: int) -> int:
    return bit - registers.FILE_OF[bit].base


def _by_role(variable: Variable, role: Role) -> str:
    """It ends with the register's number, so no two that are live together are equal."""
    low, high = role.pair or (variable, variable)
    number = str(_number(low.bit)) + (
        f"_{_number(high.bit)}" if high.bit not in (low.bit, low.bit + 1) else ""
    )
    if role.purpose is Purpose.STACK_POINTER:
        return "sp"
    if role.purpose is Purpose.COUNTER:
        prefix = "ijk"[min(role.depth, 3) - 1]
    elif role.purpose is Purpose.FLOAT:
        prefix = _FLOATS.get(role.type, "f") if role.type else "f"
    else:
        prefix = _PREFIXES.get(role.purpose, "wide" if "_" in number else "")
    # A pair and a single word never share a name.
    prefix = _LONG.get(role.purpose, "") * bool(role.pair) + prefix
    return prefix and "u" * (registers.FILE_OF[low.bit] is registers.UGPR) + prefix + number


def _well_known(sm: int) -> dict[int, str]:
    """By fingerprint."""
    offsets, found = {name: at for at, name in launch_bank.words(sm).items()}, {}
    for axis in "xyz":
        thread, block = (build.special(f"SR_{name}.{axis.upper()}") for name in ("TID", "CTAID"))
        if (offset := offsets.get(f"blockDim.{axis}")) is not None:
            size = Expr(Op.CONSTANT, U32, (build.number(offset),), 0)
            found[fingerprint(build.add(build.multiply(block, size), thread))] = f"global_{axis}"
    thread = build.special("SR_TID.X")
    found[fingerprint(build.both(thread, build.number(31)))] = "lane"
    found[fingerprint(build.shift_right(thread, build.number(5)))] = "warp"
    return found


class ValueNames:
    """Not for two threads at once."""

    def __init__(self, analysis: Analysis, lifter: Lifter, purposes: Purposes, chosen: Chosen) -> None:
        self._analysis, self._lifter, self.purposes, self._chosen = analysis, lifter, purposes, chosen
        self._suggested, self._known = given.suggested(analysis), _well_known(analysis.listing.sm)
        self._parameters = {
            chosen.get(Subject(Kind.PARAMETER, at), each.name)
            for at, each in enumerate(given.declared(analysis))
        }
        self._plain: dict[Variable, _Plain | None] = {}
        self._borrowers: dict[Variable, set[Variable]] = {}
        self._found: dict[Variable, tuple[Name, Named]] = {}

    def role(self, variable: Variable) -> Role:
        return self.purposes.of(variable)

    def _given(self, variable: Variable) -> _Plain | None:
        if variable not in self._plain:
            self._plain[variable] = None  # for a sum that leads back to itself
            try:
                self._plain[variable] = self._look_up(variable)
            except Cancelled:
                del self._plain[variable]
                raise
        return self._plain[variable]

    def _look_up(self, variable: Variable) -> _Plain | None:
        role = self.role(variable)
        for each in role.pair or (variable,):
            if text := self._chosen.get(subject_of(each, Role())):
                return _Plain(text, Origin.USER)
        head = role.pair[0] if role.pair else variable
        return self._suggestion(head) or self._inherited(head, role)

    def _inherited(self, variable: Variable, role: Role) -> _Plain | None:
        """The next step of a sum keeps the name of the one before."""
        if not (self._suggested or self._chosen) or not self._is_step(variable):
            return None
        chain = [variable]
        while (before := self.purposes.added_to(chain[-1], chain[-1].first)) and before not in chain:
            if before in self._plain or not self._is_step(before):
                break
            chain.append(before)
        for each in reversed(chain[1:]):  # the earliest first, so that nothing recurses far
            self._given(each)
        before = self.purposes.added_to(variable, variable.first)
        is_over = (before is not None and before.uses[-1:] == (variable.first,)) or role.step_of is not None
        return self._given(before) if before and before != variable and is_over else None

    def _is_step(self, variable: Variable) -> bool:
        role = self.role(variable)
        return len(variable.writes) == 1 and (role.step_of is not None or role.purpose is Purpose.ACCUMULATOR)

    def _may_be_opposite(self, variable: Variable) -> bool:
        """The last result of a source line may be the negation of its test, or its divisor's reciprocal."""
        tree = self._analysis.listing.instructions[variable.first].meaning.value_of(variable.bit)
        return tree is not None and (tree.type == PRED or tree[::3] == (Op.APPROXIMATE, "rcp"))

    def _suggestion(self, head: Variable) -> _Plain | None:
        if not self._suggested:
            return None
        found = {each for row in head.writes[:_MOST_WRITES] if (each := self._suggested.get((row, head.bit)))}
        if len(found) != 1 or (next(iter(found)).origin is not Origin.DEBUG and self._may_be_opposite(head)):
            return None
        word = self._lifter.row(head.writes[-1]).words[head.bit] if self._lifter.is_fixed(head) else None
        if word and lifting.closed(word.leaf()).op is Op.CONSTANT:
            return None  # a copy of a parameter goes by that name
        return _Plain(*found.pop())

    def _half(self, variable: Variable) -> str:
        pair = self.role(variable).pair
        return "" if pair is None else "lo" if pair[0] == variable else "hi"

    def _is_taken(self, variable: Variable, text: str) -> bool:
        """Whether it is set while another of that name is live."""
        if text in self._parameters or text in self._known.values() or _AUTOMATIC.fullmatch(text):
            return True
        variables, half = self._lifter.variables, self._half(variable)
        for row in variable.writes or (variable.first,):
            live = variables.life.after[row] if variable.writes else variables.life.before[row]
            for bit in registers.bits(live & ~(1 << variable.bit)):
                other = (variables.after if variable.writes else variables.before)(row, bit)
                found = self._given(other)
                if found and found.text == text and {half, self._half(other)} != {"lo", "hi"}:
                    return True
        return False

    def _name(self, variable: Variable) -> tuple[Name, Named]:
        role, half = self.role(variable), self._half(variable)
        low, famous = role.pair[0].bit if role.pair else variable.bit, ""
        if plain := self._given(variable):
            text, origin = plain
            text += f"_{registers.NAMES[low].lower()}" if self._is_taken(variable, text) else ""
        elif text := (famous := self._famous(variable)) or _by_role(*self._lender(variable, role)):
            origin = Origin.ROLE
        else:
            text, origin, half = registers.NAMES[variable.bit], Origin.PLACE, ""
        text += "_" * (text in self._parameters)  # an automatic name gives way to a parameter's
        shown = bool(plain or famous or role.step_of) or role.purpose is Purpose.ACCUMULATOR
        name = Name(text, half, variable, shown, low if low != variable.bit else None)
        title = registers.NAMES[low] if origin is Origin.PLACE and low != variable.bit else text
        return name, Named(subject_of(variable, role), title, origin)

    def _lender(self, variable: Variable, role: Role) -> tuple[Variable, Role]:
        """A step of a sum goes by the accumulator's name, if nothing else has that name meanwhile."""
        head = role.step_of
        if head is None:
            return variable, role
        if head not in self._borrowers:
            self._borrowers[head] = {
                each for row in head.writes[-_MOST_WRITES:] for each in self._steps(head, row)
            }
        is_lent = (role.pair[0] if role.pair else variable) in self._borrowers[head]
        return (head, self.role(head)) if is_lent else (variable, role)

    def _steps(self, head: Variable, last: int) -> list[Variable]:
        """Those that lead to a write of the accumulator, if each is read only by the next, in one block."""
        variables, steps, row = self._lifter.variables, list[Variable](), last
        while (step := self.purposes.added_to(head if row == last else steps[-1], row)) != head:
            if step is None or self.role(step).step_of != head or step.uses != (row,) or step.first >= row:
                return []
            steps.append(step)
            row = step.first
        if variables.flow.block_at(row) != variables.flow.block_at(last):
            return []
        meanwhile = [at for at in range(row, last) if variables.life.writes[at] >> head.bit & 1]
        for at in meanwhile + [row] * (variables.life.after[row] >> head.bit & 1):
            if self.role(variables.after(at, head.bit)).purpose is Purpose.ACCUMULATOR:
                return []
        pairs = {self.role(each).pair is None for each in (head, *steps)}
        return steps if len(pairs) == 1 else []

    def _famous(self, variable: Variable) -> str:
        """Equal values may share a name."""
        if len(variable.writes) != 1 or variable.enters or variable.passed or self.role(variable).pair:
            return ""
        lifted = self._lifter.row(variable.first)
        word = lifted.words.get(variable.bit)
        return self._known.get(word.fingerprint, "") if word and lifted.guard == build.TRUE else ""

    def both(self, variable: Variable) -> tuple[Name, Named]:
        if variable not in self._found:
            self._found[variable] = self._name(variable)
        return self._found[variable]

    def name(self, variable: Variable) -> Name:
        return self.both(variable)[0]
