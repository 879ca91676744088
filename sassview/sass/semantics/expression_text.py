"""A tree as text in the manner of CUDA C++: `R4.64 + (s64)R0 * 4`.

Registers have no types, so the text carries them. An operator is signed unless an operand is cast to an
unsigned type. `(u64)x` extends with zeros, and `a * b + c` on floats rounds once.
"""

from collections.abc import Callable, Iterable

from sassview.sass import registers
from sassview.sass.semantics import build, literals, truth_tables, types
from sassview.sass.semantics.literals import type_text
from sassview.sass.semantics.syntax import (
    ATOM,
    BITS,
    BOTH,
    EITHER,
    ORDER,
    PRODUCT,
    SHIFT,
    UNARY,
    Text,
    braces,
    call,
    cast,
    choice,
    infix,
    negation,
    signed_sum,
)
from sassview.sass.semantics.tree import Expr, Mode, Op, Product, Relation, Rounding
from sassview.sass.semantics.types import BF16, F16, F32, F64, PRED

BUILT_IN = {
    f"SR_{register}.{axis.upper()}": f"{name}.{axis}"
    for register, name in (("TID", "threadIdx"), ("CTAID", "blockIdx"))
    for axis in "xyz"
}
_SPECIALS = BUILT_IN | {"SR_LANEID": "laneid", "SR_CgaCtaId": "cluster_rank", "SR_CLOCKLO": "clock()"}
_SPECIALS |= {f"SR_{name.upper()}MASK": f"lanemask_{name}" for name in ("eq", "lt", "le", "gt", "ge")}
_ORDERS = {
    (True, False, False): "<",
    (False, True, False): "==",
    (True, True, False): "<=",
    (False, False, True): ">",
    (True, False, True): "!=",
    (False, True, True): ">=",
}
_NAMES = {
    Op.MINIMUM: "min",
    Op.MAXIMUM: "max",
    Op.ABSOLUTE: "abs",
    Op.MULTIPLY: "mul",
    Op.NEGATE: "neg",
    Op.COUNT_BITS: "__popc",
    Op.REVERSE_BITS: "__brev",
    Op.PERMUTE: "__byte_perm",
    Op.BALLOT: "__ballot",
    Op.MATCH: "__match_any",
    Op.FIRST: "first_lane",
    Op.ELECTED: "elect_one",
    Op.HARD_DIVISION: "needs_slow_division",
}
_SIGNS = {Op.AND: "&", Op.OR: "|", Op.XOR: "^", Op.DIVIDE: "/", Op.REMAINDER: "%"}
_WHOLE = {Rounding.NEAREST: "rint", Rounding.DOWN: "floor", Rounding.UP: "ceil", Rounding.ZERO: "trunc"}
_APPROXIMATIONS = {"ex2": "exp2", "lg2": "log2", "rsq": "rsqrt", "sin": "sin_of_turns", "cos": "cos_of_turns"}
_SHUFFLES = {"idx": "__shfl", "up": "__shfl_up", "down": "__shfl_down", "bfly": "__shfl_xor"}
_KEEPING_TYPE = {Op.ADD, Op.MULTIPLY, Op.NEGATE, Op.SHIFT_LEFT, Op.SELECT, Op.PART, Op.LOGIC}
_KEEPING_TYPE |= {Op.AND, Op.OR, Op.XOR, Op.NOT}
_LONG_SHIFT = 1 << 16  # a factor from which a power of two is more likely a shift


def register_text(node: Expr) -> str:
    name, words = registers.NAMES[node.detail], node.type.words
    return name + (
        "" if words == 1 else ".64" if words == 2 else f"..{registers.NAMES[node.detail + words - 1]}"
    )


def product_name(product: Product) -> str:
    kinds = dict.fromkeys(each.name for each in (product.d, product.a, product.b))
    marks = {"sparse": product.sparse is not None, "scaled": product.scales, "sat": product.clamps}
    marks |= {f"step{product.step}": product.step is not None}
    marks |= {product.combine.value: product.combine is not Op.MULTIPLY}
    marks |= {f"neg{name}": on for name, on in zip("ABC", product.negated, strict=True)}
    marks |= {f"transposed{name}": on for name, on in zip("AB", product.transposed, strict=True)}
    shape = f"m{product.m}n{product.n}k{product.k}"
    return "_".join((shape, *kinds, *(name for name, on in marks.items() if on)))


def is_float(node: Expr) -> bool:
    return node.args[0].type.is_float


def without_minus(term: Expr) -> tuple[bool, Expr]:
    """Whether a term is written with a minus, and the rest of it."""
    if term.op is Op.NEGATE:
        return True, term.args[0]
    if term.op is Op.NUMBER and term.type != PRED and term.detail >> term.type.bits - 1:
        return True, build.negate(term)
    if term.op in (Op.MULTIPLY, Op.MULTIPLY_WIDE) and (term.op is Op.MULTIPLY or term.type.is_signed):
        (minus, a), (other, b) = map(without_minus, term.args)
        if term.op is Op.MULTIPLY or (not minus and term.args[1].op is Op.NUMBER and not b.detail >> 31):
            return minus != other, term._replace(args=(a, b))
    return False, term


def _chain(node: Expr) -> list[Expr]:
    return [test for each in node.args for test in (_chain(each) if each.op is node.op else [each])]


class Words:
    """Writes trees. A subclass may know more of registers, constants and symbols."""

    flush_is_said = False  # whether the line ends with a remark that subnormal floats count as zero

    def text(self, node: Expr) -> Text:
        rule: Callable[[Expr], Text] = getattr(self, f"_{node.op.value}", self._other)
        return rule(node)

    def texts(self, nodes: Iterable[Expr]) -> list[Text]:
        return list(map(self.text, nodes))

    def is_natural(self, node: Expr) -> bool:
        """Whether it is known to have no top bit."""
        return node.op is Op.NUMBER and not node.detail >> node.type.bits - 1

    def options(self, how: Mode | None) -> list[str]:
        how = how or Mode()
        flags = {"fmz": how.zero_product, "ftz": how.flush and not (how.zero_product or self.flush_is_said)}
        flags |= {"nan": how.keeps_nan, "sat": how.finite}
        rounding = [how.rounding.value] * (how.rounding is not Rounding.NEAREST)
        return rounding + [name for name, on in flags.items() if on]

    def _reads_as_unsigned(self, node: Expr) -> bool:
        """In C, one unsigned operand makes a whole sum unsigned."""
        if node.type == PRED:
            return False
        if node.op is Op.NUMBER:
            return self._bits(node).text.startswith("0x") and not self.is_natural(node)
        if node.op in (Op.SHIFT_RIGHT, Op.DIVIDE, Op.REMAINDER, Op.MINIMUM, Op.MAXIMUM):
            inner = node.args[: 1 if node.op is Op.SHIFT_RIGHT else None]
            is_cast = not all(map(self.is_natural, inner)) or any(map(self._reads_as_unsigned, inner))
            return node.type.kind == "u" and is_cast
        if node.op is Op.CONVERT:
            return (
                node.args[0].type.kind == "u" and node.type.bits == 64 and not self.is_natural(node.args[0])
            )
        if node.op is Op.MULTIPLY_WIDE or (node.op is Op.PART and node.args[0].op is Op.MULTIPLY_WIDE):
            return node.args[0].type.kind == "u"
        if node.op is Op.PART and node.type.bits != node.args[0].type.bits:
            return node.args[0].op is Op.ADD
        return node.op in _KEEPING_TYPE and any(map(self._reads_as_unsigned, node.args))

    def signed(self, node: Expr) -> Text:
        """As the operand of an operator that heeds its sign."""
        is_hidden = node.type.is_signed and node.op is not Op.NUMBER and self._reads_as_unsigned(node)
        return cast(node.type, self.text(node)) if is_hidden and node.type.bits >= 32 else self.text(node)

    def _operands(self, node: Expr) -> list[Text]:
        """Of an operator that depends on signs. The first is cast if it is unsigned."""
        first, *others = node.args
        kind = first.type if node.op is Op.COMPARE else node.type
        if kind.kind != "u" or all(map(self.is_natural, node.args[: 1 if node.op is Op.SHIFT_RIGHT else 2])):
            return list(map(self.signed, node.args))
        numbers = (
            Text(hex(each.detail)) if not self.is_natural(each) and each.op is Op.NUMBER else self.text(each)
            for each in others
        )
        shown = self.text(first)
        return [
            shown if shown.level == UNARY and shown.text.startswith(f"({kind.name})") else cast(kind, shown),
            *numbers,
        ]

    def _other(self, node: Expr) -> Text:
        detail = node.detail
        options = (
            self.options(detail) if isinstance(detail, Mode) else [detail] if isinstance(detail, str) else []
        )
        signs = node.op in (Op.EXTEND, Op.HIGHEST_BIT, Op.FUNNEL_RIGHT) and any(
            each.type.is_signed for each in node.args
        )
        return call(_NAMES.get(node.op, node.op.value), self.texts(node.args), options + ["signed"] * signs)

    # Leaves

    def _number(self, node: Expr) -> Text:
        return Text(text := literals.literal(node), UNARY if text[0] == "-" else ATOM)

    def _register(self, node: Expr) -> Text:
        return Text(register_text(node))

    def _special(self, node: Expr) -> Text:
        return Text(_SPECIALS.get(node.detail, node.detail))

    def _symbol(self, node: Expr) -> Text:
        return Text(node.detail.removeprefix("`(")[: -1 if node.detail[0] == "`" else None])

    def _next(self, node: Expr) -> Text:
        return Text("next_address")

    def _old(self, node: Expr) -> Text:
        return Text("old")

    def _constant(self, node: Expr) -> Text:
        offset = self.text(node.args[0]).text if node.args[0].number is None else hex(node.args[0].number)
        word = Text(f"c[{offset}]" if node.detail is None else f"c[{node.detail}][{offset}]")
        return cast(node.type, word) if node.type.bits < 32 else word

    # Arithmetic

    def term(self, node: Expr) -> tuple[bool, Text]:
        minus, rest = without_minus(node)
        return minus, self.text(rest)

    def _add(self, node: Expr) -> Text:
        if options := self.options(node.detail):
            return call("add", self.texts(node.args), options)
        terms = list(map(self.term, node.args))
        for at, each in enumerate(node.args if is_float(node) else ()):
            minus, product = without_minus(each)
            if product.op is Op.MULTIPLY and terms[at][1].level == PRODUCT:  # which is not fused
                terms[at] = minus, call("mul_rn", self.texts(product.args))
        plus = next((each for each in terms if not each[0]), terms[0])
        return signed_sum([plus, *(each for each in terms if each is not plus)])

    def factors(self, node: Expr) -> tuple[bool, Text]:
        """Of a fused product."""
        (minus, a), (other, b) = map(without_minus, node.args[:2])
        return minus != other, infix("*", PRODUCT, self.text(a), self.text(b))

    def _fma(self, node: Expr) -> Text:
        if options := self.options(node.detail):
            return call("fma", self.texts(node.args), options)
        product, addend = self.factors(node), self.term(node.args[2])
        chained = node.args[2].op in (Op.FMA, Op.ADD, Op.MULTIPLY) or (product[0] and not addend[0])
        return signed_sum([addend, product] if chained else [product, addend])

    def _multiply(self, node: Expr, in_bits: bool = False) -> Text:
        factor = 0 if is_float(node) else node.args[1].number or 0
        if factor.bit_count() == 1 and (in_bits or factor >= _LONG_SHIFT):
            return infix("<<", SHIFT, self.text(node.args[0]), Text(str(factor.bit_length() - 1)))
        factors = self.texts(node.args)
        factors += [Text(repr(2.0**node.detail.scale))] if node.detail and node.detail.scale else []
        options = self.options(node.detail)
        return call("mul", factors, options) if options else infix("*", PRODUCT, *factors)

    def _multiply_wide(self, node: Expr) -> Text:
        a, b = node.args
        factor = (
            Text(hex(b.detail))
            if b.op is Op.NUMBER and not self.is_natural(b)
            else cast(node.type, self.text(b))
        )
        plain = node.type.is_signed or self.is_natural(b)
        return infix("*", PRODUCT, cast(node.type, self.signed(a)), self.signed(b) if plain else factor)

    def _divide(self, node: Expr) -> Text:
        return infix(_SIGNS[node.op], PRODUCT, *self._operands(node))

    _remainder = _divide

    def _negate(self, node: Expr) -> Text:
        value = self.text(node.args[0])
        return (
            Text(f"-{value.text}", PRODUCT)
            if node.args[0].op is Op.MULTIPLY and value.level == PRODUCT and value.text[0] != "-"
            else Text(f"-{value.within(ATOM)}", UNARY)
        )

    def _minimum(self, node: Expr) -> Text:
        kind, name = node.type, _NAMES[node.op]
        unsigned = kind.kind == "u" and not all(map(self.is_natural, node.args))
        name = f"f{name}{'f' * (kind == F32)}" if kind.is_float else "u" * unsigned + name
        return call(name, map(self.signed, node.args), self.options(node.detail))

    _maximum = _absolute = _minimum

    def _round(self, node: Expr) -> Text:
        name = _WHOLE[node.detail.rounding] + "f" * (node.type == F32)
        return call(
            name, self.texts(node.args), self.options(node.detail._replace(rounding=Rounding.NEAREST))
        )

    def _approximate(self, node: Expr) -> Text:
        return call(_APPROXIMATIONS.get(node.detail, node.detail), self.texts(node.args), ["approx"])

    def _function(self, node: Expr) -> Text:
        return call(node.detail, self.texts(node.args))

    def _each(self, node: Expr) -> Text:
        kind, op = node.detail.type, node.detail.op
        halves = (Expr(Op.JOIN, each.type, tuple(build.parts(each, kind))) for each in node.args)
        node = node._replace(
            args=tuple(b if a.op is Op.NUMBER else a for a, b in zip(node.args, halves, strict=True))
        )
        name = f"__{'f' if kind == F32 else 'h'}{_NAMES.get(op, op.value)}2"
        return call(name, self.texts(node.args), ["bf16"] * (kind == BF16) + self.options(node.detail.detail))

    def _carry(self, node: Expr) -> Text:
        return call("carry" if node.detail == 1 else "second_carry", self.texts(node.args))

    # Tests

    def _compare(self, node: Expr) -> Text:
        relation, kind = Relation(*node.detail), node.args[0].type
        if node.args[2:]:
            equal = infix("==", ORDER, *self.texts(node.args[:2]))
            return choice(equal, self.text(node.args[2]), self._compare(node._replace(args=node.args[:2])))
        a, b = self._operands(node) if relation.less != relation.greater else self.texts(node.args)
        a = Text(a.within(SHIFT))
        if relation.flush and not self.flush_is_said:
            pairs = zip((a, b), node.args, strict=True)
            a, b = (each if own.op is Op.NUMBER else call("ftz", [each]) for each, own in pairs)
        order, opposite = relation[:3], (not relation.less, not relation.equal, not relation.greater)
        if order not in _ORDERS:
            if relation.less == relation.unordered or not kind.is_float:
                return Text("true" if relation.less else "false")
            unordered = call("isnan", [a]) if a == b else call("isunordered", (a, b))
            return negation(unordered) if relation.less else unordered
        if kind.is_float and relation.less == relation.greater and relation.unordered != relation.less:
            differs = call("islessgreater", (a, b))
            return differs if relation.less else negation(differs)
        if kind.is_float and relation.unordered and relation.less != relation.greater:
            return negation(infix(_ORDERS[opposite], ORDER, a, b))
        return infix(_ORDERS[order], ORDER, a, b)

    def _select(self, node: Expr) -> Text:
        return choice(*self.texts(node.args))

    # Bits

    def _bits(self, node: Expr) -> Text:
        if node.op is Op.NUMBER:
            return Text(literals.mask_text(node))
        return self._multiply(node, True) if node.op is Op.MULTIPLY else self.text(node)

    def _and(self, node: Expr) -> Text:
        if node.type != PRED:
            return infix(_SIGNS[node.op], BITS, *map(self._bits, node.args))
        if node.op is Op.XOR:
            return infix("!=", ORDER, *(Text(each.within(UNARY)) for each in self.texts(node.args)))
        return infix(_SIGNS[node.op] * 2, BOTH if node.op is Op.AND else EITHER, *self.texts(_chain(node)))

    _or = _xor = _and

    def _not(self, node: Expr) -> Text:
        value = self.text(node.args[0])
        return negation(value) if node.type == PRED else Text(f"~{value.within(UNARY)}", UNARY)

    def _logic(self, node: Expr) -> Text:
        return self.text(truth_tables.spelled_out_once(node))

    def _shift_left(self, node: Expr) -> Text:
        return infix("<<", SHIFT, *self.texts(node.args))

    def _shift_right(self, node: Expr) -> Text:
        return infix(">>", SHIFT, *self._operands(node))

    # Changes of type

    def _convert(self, node: Expr) -> Text:
        [source], kind, how = node.args, node.type, node.detail
        value = self.signed(source)
        if how is None:  # between integers
            if 1 < source.type.bits < 32 >= kind.bits:
                is_said = value.level >= UNARY and value.text.startswith(
                    (f"({source.type.name})", f"to_{source.type.name}")
                )
                return value if is_said else cast(source.type, value)
            has_sign = source.type.is_signed or source.type == PRED or self.is_natural(source)
            return cast(types.integer(kind.bits, has_sign), value)
        if source.type.is_float and not kind.is_float:  # a cast in C drops the fraction
            options = self.options(how._replace(rounding=Rounding.NEAREST, finite=False, keeps_nan=False))
            options = [how.rounding.value, *options] if options or how.rounding is not Rounding.ZERO else []
        else:
            options = self.options(how)
        if source.type.kind == "u" and source.type.bits >= 32 and not self.is_natural(source):
            value = cast(source.type, value)
        return call(f"to_{type_text(kind)}", [value], options) if options else cast(kind, value)

    def _part(self, node: Expr) -> Text:
        [source], kind, first = node.args, node.type, node.detail
        if source.op is Op.MULTIPLY_WIDE and first == 32 == kind.bits:
            factors = (
                Text(hex(each.detail)) if (each.number or 0) >> 16 else self.text(each)
                for each in source.args
            )
            return call("__mulhi" if source.type.is_signed else "__umulhi", factors)
        if source.op is Op.ADD and first == 32 == kind.bits and len(source.args) == 2:
            product, above = source.args
            if (
                product.op is Op.MULTIPLY_WIDE
                and above.op is Op.JOIN
                and above.args[0].number == 0
                and above.args[0].type.bits == 32
            ):
                return signed_sum(
                    [(False, self._part(node._replace(args=(product,)))), self.term(above.args[1])]
                )
        value = self.text(source)
        if kind.bits == source.type.bits:
            differs = kind.is_float != source.type.is_float and not {kind.kind, source.type.kind} & {"b", "v"}
            return call(f"as_{type_text(kind) if kind.is_float else 'int'}", [value]) if differs else value
        if kind == PRED:
            return call("bit", (value, Text(str(first))))
        if 2 * kind.bits == source.type.bits and not first % kind.bits:
            if kind.is_float and kind.bits <= 32 and (kind.bits < 32 or source.op not in _KEEPING_TYPE):
                half = Text(f"{value.within(ATOM)}.{'y' if first else 'x'}")
                return half if kind in (F16, F32) else cast(kind, half)
            if kind.bits >= 32:
                return Text(f"{value.within(ATOM)}.{'hi' if first else 'lo'}")
        return cast(kind, infix(">>", SHIFT, value, Text(str(first))) if first else value)

    def _piece(self, node: Expr) -> Text:
        """Of a word that is put together from bytes and halves."""
        if node.op is Op.PART and node.type.kind == "b" and node.type.bits < node.args[0].type.bits:
            own = "".join(map(str, range(node.detail // 8, (node.detail + node.type.bits) // 8)))
            if own and not node.detail % 8:
                return Text(f"{self.text(node.args[0]).within(ATOM)}.b{own}")
        if node.op is Op.NUMBER and node.type.kind == "b" and node.type.bits < 32:
            return Text(f"0x{node.detail:0{node.type.bits // 4}x}")
        return self.text(node)

    def _join(self, node: Expr) -> Text:
        parts = list(map(self._piece, node.args))
        if node.args[0].type.is_float and len(parts) == 2 and parts[0] == parts[1] and node.type != F64:
            return call("both", parts[:1])
        return parts[0] if len(parts) == 1 else braces(parts)

    # Across a warp

    def _shuffle(self, node: Expr) -> Text:
        value, lane = node.args
        if lane.op is Op.SOURCE_LANE and (limits := lane.args[1].number) is not None:
            width = 32 - (limits >> 8 & 31)
            if width.bit_count() == 1 and limits & 31 == (0 if lane.detail == "up" else 31):
                widths = [Text(str(width))] * (width < 32)
                return call(_SHUFFLES[lane.detail], [*self.texts((value, lane.args[0])), *widths])
        return self._other(node)

    def _vote(self, node: Expr) -> Text:
        return call(f"__{node.detail}", self.texts(node.args))

    def _ballot(self, node: Expr) -> Text:
        return Text("__activemask()") if node.args[0] == build.TRUE else self._other(node)

    def _reduce(self, node: Expr) -> Text:
        op, how = node.detail
        return call(
            "__reduce", self.texts(node.args), [_NAMES.get(op, op.value), node.type.name, *self.options(how)]
        )

    def _mma(self, node: Expr) -> Text:
        return call("mma", self.texts(node.args), [product_name(node.detail)])
