"""Runs a function's rows and its pseudo-code side by side on random values, and holds them to each other.

Every block is run once, after a path of blocks that leads to it. Loads give random values. A statement sees
only the names that were live when its block began, and what earlier statements have assigned; folded rows
assign nothing. Idioms are worked out from their names, by NumPy and Python's own integers.
"""

import re
import zlib
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from sassview.analysis.dataflow import arguments, lifting
from sassview.analysis.dataflow.values import leaves
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS
from sassview.sass.numbers import floats, formats, operations
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Atomic, Flow, Load, Set
from sassview.sass.semantics.tree import LANE_OPS, WARP_OPS, Expr, Op
from sassview.sass.semantics.types import F32, F64, PRED, U32

THREADS = 64
ALL = np.ones(THREADS, bool)
ACROSS = WARP_OPS | LANE_OPS | {Op.BARRIER_RESULT}
UNIFORM = registers.UGPR.mask | registers.UPRED.mask
EQUAL = ("global_", "lane", "warp")  # names that several equal values may have
FUNCTIONS = {
    **dict.fromkeys(("expf", "__expf"), np.exp),
    **dict.fromkeys(("logf", "__logf"), np.log),
    **dict.fromkeys(("sqrtf", "sqrt"), np.sqrt),
    **dict.fromkeys(("__fdividef", "div_approx"), np.divide),
    "tanhf": np.tanh,
    "exp2f": np.exp2,
    "__log2f": np.log2,
    "__sinf": np.sin,
    "__cosf": np.cos,
    "rsqrtf": lambda x: 1 / np.sqrt(x),
    "fmax": np.fmax,
    "fmin": np.fmin,
    "copysignf": np.copysign,
}
EXACT = ("sqrtf", "sqrt", "fmax", "fmin", "copysignf")
WHOLE_FUNCTIONS = {
    "__umul64hi": lambda a, b: a * b >> 64,
    "rotate_left": lambda a, by: a << by | a >> 32 - by,
    "__clz": lambda a: 32 - a.bit_length(),
    "__ffs": lambda a: (a & -a).bit_length(),
}
NUMPY = {F32: np.float32, F64: np.float64}


def _by_python(function, kind, *arrays):
    """On integers of any size."""
    values = zip(*(each.tolist() for each in np.broadcast_arrays(*arrays)), strict=True)
    return np.array([function(*each) & kind.mask for each in values], formats.dtype(kind))


def _quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


def _samples(seed, kind=U32):
    """Any bits, small integers, edges and ordinary floats, so that comparisons go both ways."""
    random = np.random.default_rng(zlib.crc32(repr(seed).encode()))
    if kind == PRED:
        return random.random(THREADS) < 0.5
    kinds = (
        random.integers(0, 1 << 32, THREADS),
        random.integers(-3, 40, THREADS),
        random.choice([0, 1, -1, 1 << 31, (1 << 31) - 1, 0xFFFF, 0xFFFFFFF0], THREADS),
        (random.normal(0, 4, THREADS).astype(np.float32)).view(np.uint32),
    )
    return np.choose(random.integers(0, 4, THREADS), [each.astype(np.uint32) for each in kinds])


def _special(name, moment):
    most = {"SR_TID": 1023, "SR_LANEID": 31, "SR_CTAID": (1 << 31) - 1, "SR_CgaCtaId": 15}
    return _samples((name, "CLOCK" in name and moment.following)) & np.uint32(
        most.get(name.partition(".")[0], 0xFFFFFFFF)
    )


def _constant(node, offset):
    words, offset = [], offset[:1] if (offset == offset[0]).all() else offset
    for at in range(node.type.words):
        place = (offset & ~np.uint32(3)) + np.uint32(4 * at)
        each = _samples((node.detail, int(place[0]))) if len(place) == 1 else place * np.uint32(0x9E3779B1)
        words.append(each)
    if node.type.bits < 32:
        return words[0] >> 8 * (offset & 3) & node.type.mask
    return operations.from_words(words, node.type)


def _is_plain(effect):
    return isinstance(effect, Set) and effect.target.op is not Op.SPECIAL


def _varies(node):
    """From lane to lane."""
    if node.op is Op.SPECIAL:
        return not node.detail.startswith(("SR_CTAID", "SR_NTID", "SR_Cga", "SR_SWIN", "SR_SMEMSZ"))
    return node.op in ACROSS and node.op is not Op.FIRST


def _inputs(effect):
    return (effect.place.address, *effect.operands) if isinstance(effect, Atomic) else effects.inputs(effect)


class Moment(NamedTuple):
    """What a tree depends on besides its registers."""

    following: int  # the address of the next row
    lanes_agree: bool  # on all that the row reads


class Claim:
    """A tree's bits, and how far they are meant."""

    def __init__(self, tree, values, moment):
        self.values, self.moment, self.type = values, moment, tree.type
        self.vague, self.rough = np.zeros(THREADS, bool), False
        self.on_floats = any(each.type.is_float for each in tree.nodes())
        self.bits = self._evaluate(tree)

    def _evaluate(self, node):
        op, kind = node.op, node.type
        if op is Op.VALUE:
            return self.values[node.detail.name[:2]]
        if op is Op.REGISTER:
            return operations.from_words([self.values[node.detail + at] for at in range(kind.words)], kind)
        if op is Op.SYMBOL:
            name, upper = re.sub(r"^(32@..|`)", "", node.detail), node.detail.startswith("32@hi")
            return operations.from_words([_samples((name, at + upper)) for at in range(kind.words)], kind)
        if op is Op.SPECIAL:
            return operations.from_words([_special(node.detail, self.moment)] * kind.words, kind)
        if op is Op.NEXT:
            return formats.constant(self.moment.following, kind)
        if op is Op.EACH:
            halves = (
                build.parts(Expr(Op.PART, each.type, (each,), 0), node.detail.type) for each in node.args
            )
            both = tuple(node.detail._replace(args=each) for each in zip(*halves, strict=True))
            return self._evaluate(Expr(Op.JOIN, kind, both))
        args = [self._evaluate(each) for each in node.args]
        if op is Op.CONSTANT:
            return _constant(node, *args)
        if op is Op.FIRST and self.moment.lanes_agree:
            return args[0]
        if op in ACROSS or op is Op.IN_SPACE:
            return self._mixed(node, args)
        if op in (Op.DIVIDE, Op.REMAINDER, Op.FUNCTION):
            return self._of_floats(node, args) if kind.is_float else self._of_integers(node, args)
        if op in (Op.NEGATE, Op.ABSOLUTE) and kind in NUMPY:  # done by FADD, these give another NaN
            self.vague = self.vague | np.isnan(floats.read(args[0], kind, False))
        return operations.of(node)(*args)

    def _mixed(self, node, args):
        """For what other lanes decide: a hash of the arguments, which differs from row to row."""
        total = _samples((node.op, node.op in ACROSS and self.moment.following))
        for each, bits in zip(node.args, args, strict=True):
            for word in operations.as_words(bits, each.type):
                total = (total ^ word) * np.uint32(0x9E3779B1) >> np.uint32(1)
        words = [total + np.uint32(at) for at in range(node.type.words)]
        return total & 8 != 0 if node.type == PRED else operations.from_words(words, node.type)

    def _of_integers(self, node, bits):
        if node.op is Op.FUNCTION:
            return _by_python(WHOLE_FUNCTIONS[node.detail], node.type, *bits)
        a, b = (formats.signed(each, node.type) for each in bits)
        self.vague = self.vague | (b == 0)
        rest = node.op is Op.REMAINDER
        return _by_python(lambda x, y: x - y * _quotient(x, y) if rest else _quotient(x, y), node.type, a, b)

    def _of_floats(self, node, bits):
        kind = node.type
        if node.detail == "copysignf":
            return bits[0] & 0x7FFFFFFF | bits[1] & 0x80000000
        values = [floats.read(each, kind, False) for each in bits]
        result = (np.divide if node.op is Op.DIVIDE else FUNCTIONS[node.detail])(*values)
        for each in (*values, result):  # far from here, a slow path takes over or subnormals are flushed
            self.vague = self.vague | ~((abs(each) > 1e-15) & (abs(each) < 1e15))
        if node.detail in ("__sinf", "__cosf"):
            self.vague = self.vague | (abs(values[0]) > 3)
        self.rough |= node.op is Op.FUNCTION and node.detail not in EXACT
        return result.astype(NUMPY[kind]).view(formats.dtype(kind))

    def check(self, real, threads, what):
        ours, real = np.broadcast_arrays(self.bits, real, threads)[:2]
        equal = (ours == real).reshape(-1, THREADS).all(0)
        kind = {32: F32, 64: F64}.get(self.type.bits)
        if kind and self.on_floats and self.type.kind != "v":
            x, y = (floats.read(np.array(each), kind, False) for each in (ours, real))
            equal = equal | (np.isnan(x) & np.isnan(y)) | (self.rough & np.isclose(x, y, 1e-3, 1e-4))
        wrong = threads & ~equal & ~self.vague
        # Once an approximation is rounded further or compared, a few threads fall on the other side.
        assert wrong.sum() <= THREADS // 8 * self.rough, (
            f"{what}: {ours[..., wrong][..., 0]} is not {real[..., wrong][..., 0]}"
        )


class _Machine(NamedTuple):
    """What goes from block to block."""

    held: dict
    undefined: dict  # by register, the threads in which the code has given it no value
    leftover: dict  # those in which the pseudo-code says that its value cannot matter
    agreed: int = UNIFORM  # the registers that all lanes share


def _any(threads, bits):
    return reduce(or_, (threads.get(bit, False) for bit in bits), ~ALL)


class _Block:
    """Runs one block's rows on `held`, and its statements on `names`."""

    def __init__(self, writing, block, machine):
        self.writing, self.analysis, self.block = writing, writing.analysis, block
        self.held, self.undefined, self.leftover = map(dict, machine[:3])
        self.agreed, self.names, self.moment = machine.agreed, {}, None

    def _key(self, variable):
        return self.writing.names.name(variable)[:2]

    def _unsure(self, bits):
        return _any(self.undefined, bits) | _any(self.leftover, bits)

    def _live(self, row, bits, variable_at):
        found = {}
        for bit in bits:
            name = self.writing.names.name(variable := variable_at(row, bit))
            if name.shown or not self.writing.lifter.is_fixed(variable):
                assert name[:2] not in found or name.text.startswith(EQUAL), f"two are {name[:2]} at {row}"
                found[name[:2]] = bit
        return found

    def _check_names(self, live, what):
        for key, bit in live.items():
            assert not ((self.names[key] != self.held[bit]) & ~self._unsure([bit])).any(), (
                f"{key} after {what}"
            )

    def _begin(self, rows):
        life, variables, code = (
            self.analysis.life_ranges,
            self.analysis.dataflow,
            self.analysis.listing.instructions,
        )
        live = [bit for bit in registers.bits(life.before[rows[0]]) if variables.is_needed(bit, self.block)]
        for key, bit in self._live(rows[0], live, variables.before).items():
            self.names[key] = np.where(self.leftover.get(bit, False), ~self.held[bit], self.held[bit])
        known = life.before[rows[0]]
        for row in rows:  # a register that nothing has written holds anything
            touched = life.reads[row] | life.writes[row] * (code[row].guard != ALWAYS)
            for bit in registers.bits(touched):
                if not life.before[row] >> bit & 1 or not variables.is_needed(bit, self.block):
                    self.names.setdefault(self._key(variables.before(row, bit)), self.held[bit])
            self.undefined |= dict.fromkeys(registers.bits(touched & ~known), ALL)
            known |= life.writes[row]

    def run(self):
        analysis, rows = self.analysis, self.analysis.flow.blocks[self.block]
        life, variables, lines = analysis.life_ranges, analysis.dataflow, self.writing.lines(self.block)
        self._begin(rows)
        for row, statement in zip(rows, self.writing.statements(self.block), strict=True):
            self._step(row, statement, what := f"{analysis.listing.address_text(row)} {lines[row].text}")
        there = list(registers.bits(life.after[row] & (life.before[row] | life.writes[row])))
        self._check_names(
            self._live(row, [bit for bit in there if variables.leaves(self.block, bit)], variables.after),
            what,
        )
        self.leftover |= {bit: ALL for bit in there if not variables.leaves(self.block, bit)}
        return _Machine(self.held, self.undefined, self.leftover, self.agreed)

    def _check_call(self, row, statement, ran, what):
        flow, life, instruction = (
            self.analysis.flow,
            self.analysis.life_ranges,
            self.analysis.listing.instructions[row],
        )
        if row in flow.abi_calls:
            bits = [bit for each in arguments.of_call(self.analysis.dataflow, row) for bit in each]
            for tree in statement.operands:
                own, bits = bits[: tree.type.words], bits[tree.type.words :]
                real = operations.from_words([self.held[bit] for bit in own], tree.type)
                Claim(tree, self.names, self.moment).check(real, ran & ~_any(self.undefined, own), what)
            assert not bits
        elif instruction.flow is Flow.CALL and row not in flow.jumps:
            passed = registers.bits(life.before[row] & life.reads[row] & ~instruction.reads)
            self._check_names(self._live(row, passed, self.analysis.dataflow.before), what)

    def _note_agreement(self, row, own):
        life = self.analysis.life_ranges
        agree = not life.reads[row] & ~self.agreed and not any(
            map(_varies, (*own.nodes(), *own.guard.nodes()))
        )
        self.moment = Moment(self.analysis.listing.addresses[row] + 16, agree)
        keeps_others = own.guard != build.TRUE and life.writes[row] & life.before[row] & ~self.agreed
        agree = agree and all(map(_is_plain, own.effects)) and not keeps_others
        self.agreed = self.agreed & ~life.writes[row] | life.writes[row] * agree | UNIFORM

    def _results(self, row, own):
        written = registers.bits(self.analysis.life_ranges.writes[row])
        results = {bit: _samples((row, bit), lifting.kind_of(bit)) for bit in written}
        for each in own.effects:
            if _is_plain(each):
                bits = Claim(each.value, self.held, self.moment).bits
                results.update(enumerate(operations.as_words(bits, each.target.type), each.target.detail))
            elif isinstance(each, Load) and each.type.bits < 32 and each.targets[0]:
                narrow = results[each.targets[0].detail] & each.type.mask
                results[each.targets[0].detail] = formats.signed(narrow, each.type).view(np.uint32)
        return results

    def _step(self, row, statement, what):
        life, variables = self.analysis.life_ranges, self.analysis.dataflow
        own, reads = self.analysis.listing.instructions[row].meaning, list(registers.bits(life.reads[row]))
        self._note_agreement(row, own)
        ran = ALL & Claim(own.guard, self.held, self.moment).bits
        self._check_call(row, statement, ran, what)
        results, is_plain = self._results(row, own), bool(own.effects) and all(map(_is_plain, own.effects))
        undefined, leftover = _any(self.undefined, reads), _any(self.leftover, reads)
        claims = [] if statement.folded else self._claims(statement, own, ran & ~undefined, what)
        scratch = (
            set(results) - set(arguments.results(variables, row))
            if row in self.analysis.flow.abi_calls
            else ()
        )
        may_have_run = _any(self.undefined, registers.bits(own.guard.registers))
        ran_by_chance = _any(self.leftover, registers.bits(own.guard.registers)) & is_plain
        for bit, bits in results.items():
            self.held[bit] = np.where(ran, bits, self.held[bit])
            was_undefined = self.undefined.get(bit, False) | (not life.before[row] >> bit & 1) | may_have_run
            self.undefined[bit] = np.where(ran, undefined & is_plain | (bit in scratch), was_undefined)
            was_leftover = self.leftover.get(bit, False) | (not variables.survives(row, bit))
            self.leftover[bit] = np.where(ran, leftover & is_plain, was_leftover | ran_by_chance)
        if not statement.folded:
            self._assign(statement, claims, row, ran, what)
        for bit in scratch:
            self.names.setdefault(self._key(variables.after(row, bit)), self.held[bit])

    def _claims(self, statement, own, threads, what):
        """Checks what its effects take, even from leftovers, and gives what its assignments make."""
        guard = Claim(statement.meaning.guard, self.names, self.moment)
        others = [each for each in statement.meaning.effects if not _is_plain(each)]
        real = [each for each in own.effects if not _is_plain(each)]
        if others:
            sure = ~_any(self.undefined, registers.bits(own.guard.registers))
            guard.check(Claim(own.guard, self.held, self.moment).bits, sure, what)
        for ours, theirs in zip(others, real, strict=True) if len(others) == len(real) else ():
            for tree, other in zip(_inputs(ours), _inputs(theirs), strict=True):
                expected = Claim(other, self.held, self.moment).bits
                Claim(tree, self.names, self.moment).check(expected, threads, what)
        made = [(each, guard.bits) for each in statement.meaning.effects if _is_plain(each)]
        made = [*((each, ALL) for each in statement.copies), *made]
        return [(each.target, Claim(each.value, self.names, self.moment), when) for each, when in made]

    def _give(self, word, bits, threads):
        key = word.name[:2]
        self.names[key] = np.where(threads, bits, self.names.get(key, ~bits))

    def _assign(self, statement, claims, row, ran, what):
        lifter = self.writing.lifter
        for at, (target, claim, when) in enumerate(claims):
            words, ours = list(leaves(target)), operations.as_words(claim.bits, target.type)
            is_held = all(lifter.writer(self.block, row + 1, each.bit) == each.row for each in words)
            merges = all(self.analysis.dataflow.survives(row, each.bit) for each in words)
            if is_held and at >= len(statement.copies):
                real, sure = (
                    [self.held[each.bit] for each in words],
                    (ran | merges) & ~self._unsure([each.bit for each in words]),
                )
                claim.check(operations.from_words(real, target.type), sure & when, what)
                # An idiom's result may be a little off.
                ours = [np.where(sure, a, b) for a, b in zip(real, ours, strict=True)]
            for word, bits in zip(words, ours, strict=True):
                self._give(word, bits, when)
        others = (each for each in statement.meaning.effects if not _is_plain(each))
        made = [*(tree for each in others for tree in effects.targets(each)), *statement.results]
        for word in (word for tree in made for word in leaves(tree)):
            self._give(word, self.held[word.bit], ran)
            if statement.otherwise:
                self._give(word, formats.constant(statement.otherwise.detail, U32), ~ran)


def check(code, most_rows=1 << 30):
    """Gives the number of rows that were run."""
    flow, done, seen = code.analysis.flow, 0, {each.entry for each in code.analysis.flow.routines}
    start = _Machine({bit: _samples(bit, lifting.kind_of(bit)) for bit in range(registers.BITS)}, {}, {})
    pending = [(block, start) for block in sorted(seen, reverse=True)]
    with code.writing() as writing, np.errstate(all="ignore"):
        while pending and done < most_rows:
            block, machine = pending.pop()
            machine = _Block(writing, block, machine).run()
            done += len(flow.blocks[block])
            pending += [(each, machine) for each in flow.successors[block] if each not in seen]
            seen.update(flow.successors[block])
    return done
