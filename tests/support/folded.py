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


class _Block:
    """Runs one block's rows on `held`, and its statements on `names`."""

    def __init__(self, writing, block, held, unset, agreed):
        self.agreed, self.moment = agreed, None  # `agreed`: the registers that all lanes share
        self.writing, self.analysis, self.block = writing, writing.analysis, block
        self.held, self.unset, self.names = (
            held,
            unset,
            {},
        )  # `unset`: threads in which a register has no value

    def _live(self, row, live, variable_at):
        found = {}
        for bit in registers.bits(live):
            name = self.writing.names.name(variable := variable_at(row, bit))
            if name.shown or not self.writing.lifter.is_fixed(variable):
                assert name[:2] not in found or name.text.startswith(EQUAL), (
                    f"two values are {name[:2]} at {row}"
                )
                found[name[:2]] = bit
        return found

    def _check_names(self, live, what):
        for key, bit in live.items():
            wrong = (self.names[key] != self.held[bit]) & ~self.unset.get(bit, np.False_)
            assert not wrong.any(), f"{key} after {what}"

    def run(self):
        analysis, rows = self.analysis, self.analysis.flow.blocks[self.block]
        life, variables, lines = analysis.life_ranges, analysis.dataflow, self.writing.lines(self.block)
        self.names = {
            key: self.held[bit]
            for key, bit in self._live(rows[0], life.before[rows[0]], variables.before).items()
        }
        code, last = analysis.listing.instructions, rows[-1]
        for row in rows:  # a register that nothing has written holds anything
            for bit in registers.bits(
                (life.reads[row] | life.writes[row] * (code[row].guard != ALWAYS)) & ~life.before[row]
            ):
                self.names.setdefault(self.writing.names.name(variables.before(row, bit))[:2], self.held[bit])
                if (
                    not any(life.writes[at] >> bit & 1 for at in range(rows[0], row))
                    and not life.before[rows[0]] >> bit & 1
                ):
                    self.unset[bit] = ALL
        for row, statement in zip(rows, self.writing.statements(self.block), strict=True):
            what = f"{analysis.listing.address_text(row)} {lines[row].text}"
            self._step(row, statement, what)
        self._check_names(
            self._live(last, life.after[last] & (life.before[last] | life.writes[last]), variables.after),
            what,
        )

    def _check_arguments(self, row, statement, ran, what):
        bits = [bit for each in arguments.of_call(self.analysis.dataflow, row) for bit in each]
        for tree in statement.operands:
            own, bits = bits[: tree.type.words], bits[tree.type.words :]
            real = operations.from_words([self.held[bit] for bit in own], tree.type)
            unset = reduce(or_, (self.unset.get(bit, False) for bit in own), ~ALL)
            Claim(tree, self.names, self.moment).check(real, ran & ~unset, what)
        assert not bits

    def _step(self, row, statement, what):
        listing, life, held = self.analysis.listing, self.analysis.life_ranges, self.held
        own, following = listing.instructions[row].meaning, listing.addresses[row] + 16
        nodes = [*own.nodes(), *own.guard.nodes()]
        agree = not life.reads[row] & ~self.agreed and not any(map(_varies, nodes))
        self.moment = Moment(following, agree)
        agree &= all(map(_is_plain, own.effects)) and (
            own.guard == build.TRUE or not life.writes[row] & life.before[row] & ~self.agreed
        )
        self.agreed = self.agreed & ~life.writes[row] | life.writes[row] * agree | UNIFORM
        ran = ALL & Claim(own.guard, held, self.moment).bits
        unset = reduce(or_, (self.unset.get(bit, False) for bit in registers.bits(life.reads[row])), ~ALL)
        if row in self.analysis.flow.abi_calls:
            self._check_arguments(row, statement, ran, what)
        elif listing.instructions[row].flow is Flow.CALL and row not in self.analysis.flow.jumps:
            passed = life.before[row] & life.reads[row] & ~listing.instructions[row].reads
            self._check_names(self._live(row, passed, self.analysis.dataflow.before), what)
        results = {
            bit: _samples((row, bit), lifting.kind_of(bit)) for bit in registers.bits(life.writes[row])
        }
        for each in own.effects:
            if _is_plain(each):
                bits = Claim(each.value, held, self.moment).bits
                results.update(enumerate(operations.as_words(bits, each.target.type), each.target.detail))
            elif isinstance(each, Load) and each.type.bits < 32 and each.targets[0]:
                narrow = results[each.targets[0].detail] & each.type.mask
                results[each.targets[0].detail] = formats.signed(narrow, each.type).view(np.uint32)
        claims = [] if statement.folded else self._claims(statement, own, ran & ~unset, what)
        for bit, bits in results.items():
            survives = self.analysis.dataflow.survives(row, bit)
            held[bit] = np.where(ran, bits, held[bit])
            self.unset[bit] = np.where(
                ran,
                unset & bool(own.effects) & all(map(_is_plain, own.effects)),
                self.unset.get(bit, False) | (not survives),
            )
        if not statement.folded:
            self._assign(statement, claims, row, ran, what)
        if row in self.analysis.flow.abi_calls:  # what it leaves in scratch registers is no value
            for bit in set(results) - set(arguments.results(self.analysis.dataflow, row)):
                self.unset[bit] = self.unset[bit] | ran
                self.names.setdefault(
                    self.writing.names.name(self.analysis.dataflow.after(row, bit))[:2], held[bit]
                )

    def _claims(self, statement, own, threads, what):
        """Checks what its effects take, and gives what its assignments make."""
        guard = Claim(statement.meaning.guard, self.names, self.moment)
        others = [each for each in statement.meaning.effects if not _is_plain(each)]
        real = [each for each in own.effects if not _is_plain(each)]
        if others:
            guard.check(
                Claim(own.guard, self.held, self.moment).bits, threads | ~self._unsure(own.guard), what
            )
        for ours, theirs in zip(others, real, strict=True) if len(others) == len(real) else ():
            for tree, other in zip(_inputs(ours), _inputs(theirs), strict=True):
                Claim(tree, self.names, self.moment).check(
                    Claim(other, self.held, self.moment).bits, threads, what
                )
        made = [(each, guard.bits) for each in statement.meaning.effects if _is_plain(each)]
        return [
            (each.target, Claim(each.value, self.names, self.moment), when)
            for each, when in [*((each, ALL) for each in statement.copies), *made]
        ]

    def _unsure(self, tree):
        return reduce(or_, (self.unset.get(bit, False) for bit in registers.bits(tree.registers)), ~ALL)

    def _give(self, word, bits, threads):
        key = word.name[:2]
        self.names[key] = np.where(threads, bits, self.names.get(key, ~bits))

    def _assign(self, statement, claims, row, ran, what):
        lifter = self.writing.lifter
        for at, (target, claim, when) in enumerate(claims):
            words, ours = list(leaves(target)), operations.as_words(claim.bits, target.type)
            is_placed = at >= len(statement.copies) and all(
                lifter.writer(self.block, row + 1, each.bit) == each.row for each in words
            )
            if is_placed:
                real = [self.held[each.bit] for each in words]
                sure = ran & ~reduce(or_, (self.unset[each.bit] for each in words))
                claim.check(operations.from_words(real, target.type), sure & when, what)
                ours = [
                    np.where(sure, a, b) for a, b in zip(real, ours, strict=True)
                ]  # it may be a little off
            for word, bits in zip(words, ours, strict=True):
                self._give(word, bits, when)
        made = (
            tree
            for each in statement.meaning.effects
            if not _is_plain(each)
            for tree in effects.targets(each)
        )
        for word in (word for tree in (*made, *statement.results) for word in leaves(tree)):
            self._give(word, self.held[word.bit], ran)
            if statement.otherwise:
                self._give(word, formats.constant(statement.otherwise.detail, U32), ~ran)


def check(code, most_rows=1 << 30):
    """Gives the number of rows that were run."""
    flow, done, seen = code.analysis.flow, 0, {each.entry for each in code.analysis.flow.routines}
    start = {bit: _samples(bit, lifting.kind_of(bit)) for bit in range(registers.BITS)}
    pending = [(block, start, {}, UNIFORM) for block in sorted(seen, reverse=True)]
    with code.writing() as writing, np.errstate(all="ignore"):
        while pending and done < most_rows:
            block, held, unset, agreed = pending.pop()
            (run := _Block(writing, block, dict(held), dict(unset), agreed)).run()
            done += len(flow.blocks[block])
            pending += [
                (each, run.held, run.unset, run.agreed) for each in flow.successors[block] if each not in seen
            ]
            seen.update(flow.successors[block])
    return done
