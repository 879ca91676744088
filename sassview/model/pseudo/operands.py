"""Writes the operands of pseudo-code: values and parameters by name, and memory as arrays."""

import json
import re
from typing import NamedTuple

from sassview.analysis.dataflow import terms, values
from sassview.analysis.dataflow.folding import Name
from sassview.analysis.dataflow.purposes import Purpose, Role
from sassview.analysis.flow import control_flow
from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Chosen, Kind, Subject
from sassview.model.pseudo import addresses
from sassview.model.pseudo.addresses import Sum
from sassview.model.pseudo.constants import Constants
from sassview.model.pseudo.marks import Marks
from sassview.model.pseudo.value_names import ValueNames
from sassview.model.references import data
from sassview.model.references.data import Datum, Storage
from sassview.sass import registers, tokens
from sassview.sass.semantics import build, expression_text, types
from sassview.sass.semantics.effects import Place, Space
from sassview.sass.semantics.literals import type_text
from sassview.sass.semantics.syntax import (
    ATOM,
    PRODUCT,
    SHIFT,
    UNARY,
    Text,
    braces,
    call,
    cast,
    infix,
    signed_sum,
)
from sassview.sass.semantics.text import Statements
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, B64, F32, F64, PRED, S32, S64, U8, U32, U64, Type

_RESERVED_SHARED, _RANK, _FIRST_RANKED_SM = 1024, 1 << 24, 90
_LONGEST_STRING, _LONGEST_SYMBOL, _LARGEST_ELEMENT = 48, 60, 8
_PREFIX = re.compile(r"^__cuda_sm\w\w_")
_INTEGER_OPS = {Op.ADD, Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.NEGATE, Op.DIVIDE, Op.REMAINDER, Op.CONVERT}
_INTEGER_OPS |= {Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.MINIMUM, Op.MAXIMUM}
_UNIFORM = registers.UGPR.mask


class Context(NamedTuple):
    """What all lines of one function share."""

    analysis: Analysis
    chosen: Chosen
    values: ValueNames
    constants: Constants


class _Pointer(NamedTuple):
    """An address as a base and the bytes after it."""

    base: Text
    element: int
    offset: Sum
    declared: Type | None = None


def label_text(context: Context, row: int, label: str) -> str:
    return context.chosen.get(Subject(Kind.LABEL, row)) or names.shorten(
        _PREFIX.sub("", data.title(label)), _LONGEST_SYMBOL
    )


def _data_type(kind: Type, size: int) -> str:
    count = 8 * size // kind.bits
    return type_text(kind) + (
        "" if count <= 1 else f"{count}" if type_text(kind)[-1].isalpha() else f"x{count}"
    )


def _is_generic_shared(node: Expr) -> bool:
    return node.op is Op.JOIN and len(node.args) == 2 and node.args[1][::3] == (Op.SPECIAL, "SR_SWINHI")


class Operands(Statements):
    """For one line."""

    def __init__(self, context: Context) -> None:
        self.context, self.marks, self.writing = context, Marks(), False

    def is_natural(self, node: Expr) -> bool:
        size = (
            node.op is Op.CONSTANT
            and node.detail == 0
            and self.context.constants.launch.get(node.args[0].number or 0)
        )
        return "Dim." in (size or "") or values.is_natural(node)

    # Values

    def role(self, node: Expr) -> Role:
        word = node.args[0] if node.op is Op.JOIN else node
        variable = word.detail.name.variable if word.op is Op.VALUE else None
        return self.context.values.role(variable) if variable else Role()

    def _name(self, word: Expr) -> str:
        name: Name = word.detail.name
        subject = self.context.values.both(name.variable)[1].subject if name.variable else None
        role = tokens.Role.UNIFORM if _UNIFORM >> word.detail.bit & 1 else tokens.Role.REGISTER
        return self.marks.mark(
            tokens.Role.PREDICATE if word.type == PRED else role, name.text, subject, self.writing
        )

    def _retyped(self, node: Expr, text: str) -> Text:
        """Where a name's bits are taken as another type than the name says."""
        role, kind = self.role(node), node.type
        if not self.writing and kind.kind in "us" and role.purpose is Purpose.FLOAT:
            return call("as_int", [Text(text)])
        if not self.writing and kind in (F32, F64) and self._is_integer(node):
            return call(f"as_{type_text(kind)}", [Text(text)])
        return Text(text)

    def _is_integer(self, node: Expr) -> bool:
        """Whether it is surely one: by the operation that makes it, or by one that takes it."""
        word = node.args[0] if node.op is Op.JOIN else node
        if word.op is not Op.VALUE:
            return node.op in _INTEGER_OPS and not node.type.is_float
        variable = word.detail.name.variable
        return variable is not None and self.context.values.purposes.is_integer(variable)

    def _reads_as_unsigned(self, node: Expr) -> bool:
        whole = terms.bare(node)
        if whole.op is Op.CONSTANT and whole.detail == 0 and (offset := whole.args[0].number):
            found = self.context.constants.argument(offset, whole.type.bits // 8)
            own = found and found.declared
            return bool(own and not own.pointer and own.type == types.integer(node.type.bits, False))
        return super()._reads_as_unsigned(node)

    def _value(self, node: Expr) -> Text:
        half = node.detail.name.half
        return Text(f"{self._name(node)}.{half}") if half else self._retyped(node, self._name(node))

    def _pair(self, low: Expr, high: Expr) -> str | None:
        if low.op is Op.VALUE and high.op is Op.VALUE:
            first, second = low.detail.name, high.detail.name
            if first.text == second.text and (first.half, second.half) == ("lo", "hi"):
                return self._name(low)
        return None

    def _join(self, node: Expr) -> Text:
        words = list(node.args)
        if words[0].type.bits != 32 or (words[0].type.is_float and node.type.bits == 64):
            return super()._join(node)
        if _is_generic_shared(node):
            return call("shared_to_generic", [self.text(terms.integer(words[0]))])
        if len(words) == 2 and (pair := self._pair(*words)):
            return self._retyped(node, pair)
        if all(each.op is Op.VALUE for each in words):
            texts, bit = [each.detail.name.text for each in words], words[0].detail.bit
            stem = texts[0].rstrip("0123456789")
            in_a_row = [each.detail.bit for each in words] == list(range(bit, bit + len(words)))
            if in_a_row and len(words) == 2 and texts == [registers.NAMES[bit], registers.NAMES[bit + 1]]:
                return Text(f"{self._name(words[0])}.64")
            alike = stem != texts[0] and all(each.rstrip("0123456789") == stem for each in texts)
            if in_a_row and len(words) > 2 and (alike or len(words) > 4) and not words[0].detail.name.half:
                return Text(f"{self._name(words[0])}..{self._name(words[-1])}")
        parts = []
        while words:
            pair = self._pair(*words[:2]) if words[1:] else None
            parts.append(Text(pair) if pair else self.text(terms.typed(words[0], B32)))
            words = words[1 + bool(pair) :]
        return parts[0] if len(parts) > 2 and set(parts) == {Text("0")} else braces(parts)

    # Constants and symbols

    def _datum(self, datum: Datum, node: Expr) -> Text:
        if datum.text is not None:
            quoted = json.dumps(datum.text[:_LONGEST_STRING], ensure_ascii=False)
            text = self.marks.mark(tokens.Role.NUMBER, quoted + "…" * (len(datum.text) > _LONGEST_STRING))
        else:
            text = self.marks.mark(tokens.Role.SPECIAL, names.shorten(datum.title, _LONGEST_SYMBOL))
            text = f"((char*){text} + {datum.offset})" if datum.offset else text
        is_half = node.op is not Op.SYMBOL or "@" in node.detail
        is_word = (
            is_half
            and node.type.bits == 32
            and datum.storage
            not in (
                Storage.SHARED,
                Storage.CONSTANT,
                Storage.LITERAL,
            )
        )
        return Text(text + (".hi" if datum.address_byte else ".lo") * is_word)

    def _symbol(self, node: Expr) -> Text:
        name, analysis = super()._symbol(node).text, self.context.analysis
        if (row := control_flow.row_named(analysis.listing, name)) is not None:
            shown = label_text(self.context, row, name)
            return Text(self.marks.mark(tokens.Role.LABEL, shown, Subject(Kind.LABEL, row)))
        datum = data.symbol(analysis, node.detail)
        return self._datum(datum, node) if datum else Text(self.marks.mark(tokens.Role.LABEL, name))

    def _argument(self, offset: int, kind: Type) -> Text | None:
        size, constants = kind.bits // 8, self.context.constants
        if (found := constants.argument(offset, size)) is None:
            name = constants.launch.get(offset)
            return (
                Text(self.marks.mark(tokens.Role.SPECIAL, name))
                if name and (size == 4 or "." not in name)
                else None
            )
        text = Text(self.marks.mark(tokens.Role.SPECIAL, found.named.text, found.named.subject))
        if not found.size:
            return None if size > 4 else cast(kind, text) if size < 4 else text
        if (found.size, found.within) == (size, 0) or found.size > _LARGEST_ELEMENT:
            return text
        if (found.size, size) == (8, 4):
            return Text(f"{text.text}.{'hi' if found.within else 'lo'}")
        if size < found.size:
            moved = infix(">>", SHIFT, text, Text(str(8 * found.within)))
            return cast(kind, moved if found.within else text)
        if size > 4:
            return None
        parts = filter(None, (constants.argument(at, 1) for at in range(offset, offset + size)))
        named = dict.fromkeys(each.named for each in parts)  # several narrow ones
        return braces(Text(self.marks.mark(tokens.Role.SPECIAL, each.text, each.subject)) for each in named)

    def _several(self, node: Expr, offset: int) -> Text:
        """Parameters or fields that are read at once."""
        parts, end, constants = list[Text](), offset + node.type.bits // 8, self.context.constants
        if node.type.bits == 64 and not (constants.argument(offset, 4) or constants.launch.get(offset)):
            return Text(f"{super()._constant(node).text}.64")
        while offset < end:
            found = constants.argument(offset, 4)
            kind = B64 if found and (found.size, found.within) == (8, 0) and offset + 8 <= end else B32
            parts.append(self.text(Expr(Op.CONSTANT, kind, (build.number(offset),), 0)))
            offset += kind.bits // 8
        return braces(parts)

    def _constant(self, node: Expr) -> Text:
        offset, size = addresses.of(node.args[0]), node.type.bits // 8
        found = self._argument(offset.constant, node.type) if node.detail == 0 and not offset.terms else None
        if found is None and size > 4 and not offset.terms and node.detail == 0:
            return self._several(node, offset.constant)
        datum = data.constant(self.context.analysis, node.detail, offset.constant) if node.detail else None
        for at, (factor, term) in enumerate(offset.terms):  # before linking, a symbol stands for the offset
            if (
                factor == 1
                and term.op is Op.SYMBOL
                and (own := data.symbol(self.context.analysis, term.detail))
            ):
                datum = own._replace(offset=own.offset + offset.constant, is_address=False)
                offset = offset.without(at)
                break
        if datum and datum.is_address and not offset.terms:
            return self._datum(datum, node)
        if datum and datum.storage is Storage.LITERAL and not offset.terms:
            content = (datum.content or b"")[datum.offset : datum.offset + size]
            found = (
                self.text(build.number(int.from_bytes(content, "little"), node.type))
                if len(content) == size
                else None
            )
        elif datum and datum.name and not datum.is_address:
            base = Text(self.marks.mark(tokens.Role.SPECIAL, names.shorten(datum.title, _LONGEST_SYMBOL)))
            pointer = _Pointer(base, 4, offset._replace(constant=datum.offset))
            found = (
                base if datum.size == size and not offset.terms else self._element(pointer, node.type, size)
            )
        return found or super()._constant(node)

    def _part(self, node: Expr) -> Text:
        source = node.args[0]
        is_pun = node.type in (F32, F64) and node.type.bits == source.type.bits
        if is_pun and terms.bare(source).op is not Op.VALUE and self._is_integer(terms.bare(source)):
            return call(f"as_{type_text(node.type)}", [self.text(terms.bare(source))])
        if source.op is Op.CONSTANT and source.detail == 0 and node.type != PRED and source.args[0].number:
            offset = source.args[0].number + node.detail // 8
            found = self.context.constants.argument(offset, node.type.bits // 8)
            if found and found.declared and (found.within, 8 * found.declared.size) == (0, node.type.bits):
                return self._argument(offset, node.type) or super()._part(node)
        return super()._part(node)

    # Memory

    def _element_size(self, term: Expr) -> tuple[int, Type | None] | None:
        """Of a pointer, with the type that it was declared to point to. The size is 0 if unknown."""
        size, constants = None, self.context.constants
        if term.op is Op.CONSTANT and term.type.bits == 64 and (offset := term.args[0].number) is not None:
            found = constants.argument(offset, 8) if term.detail == 0 else None
            own = found.declared if found else None
            if own and own.pointer and own.element:
                return own.element, own.type
            if found and found.size == 8 and (own is None or own.pointer is not False):
                size = constants.accessed(offset) or (0 if own and own.pointer else None)
            elif term.detail:
                datum = data.constant(self.context.analysis, term.detail, offset)
                size = 4 if datum and datum.is_address and datum.text is None else None
        elif _is_generic_shared(term):
            size = 0
        elif term.op is Op.SYMBOL and term.type.bits == 64:
            datum = data.symbol(self.context.analysis, term.detail)
            size = 4 if datum and datum.storage is Storage.DEVICE and not datum.offset else None
        elif (
            term.op is Op.JOIN
            and (role := self.role(term)).purpose is Purpose.POINTER
            and role.pair
            and self._pair(*term.args[:2])
        ):
            if own := constants.pointed_from(role.pair[1]):
                return own.element, own.type
            size = role.element
        return None if size is None else (size if size <= _LARGEST_ELEMENT else 0, None)

    def _based(self, address: Expr) -> _Pointer | None:
        total = addresses.of(address)
        if address.type.bits == 32:
            for at, (factor, term) in enumerate(total.terms):
                if factor == _RANK and term[::3] == (Op.SPECIAL, "SR_CgaCtaId"):
                    if len(total.terms) == 1 and 0 <= total.constant < _RESERVED_SHARED:
                        return _Pointer(Text("reserved_shared"), 1, total.without(at))
                    offset = total.without(at)._replace(constant=total.constant - _RESERVED_SHARED)
                    return _Pointer(Text("shared"), 1, offset)
            return None
        for at, (factor, term) in enumerate(total.terms):
            if factor == 1 and (found := self._element_size(term)):
                return _Pointer(self.text(term), found[0], total.without(at), found[1])
        return None

    def _addends(self, total: Sum) -> list[tuple[bool, Text]]:
        """An index needs no cast to 64 bits, unless it is scaled there."""
        found, alone = [], len(total.terms) == 1 and not total.constant
        for factor, term in total.terms:
            text = self.text(term)
            if terms.is_extension(term) and term.args[0].type.bits == 32:
                [narrow] = term.args
                fits = values.bound(narrow) * abs(factor) < 1 << 31
                if fits or (abs(factor) == 1 and narrow.type.is_signed):
                    text = self.text(narrow)
                elif alone and factor == 1:
                    text = cast(U32, self.text(narrow))
            scale = self.text(build.number(abs(factor), S64))
            found.append((factor < 0, text if abs(factor) == 1 else infix("*", PRODUCT, text, scale)))
        found.sort(key=lambda each: each[0])
        constant = total.constant < 0, self.text(build.number(abs(total.constant), S64))
        return [*found, constant] if total.constant or not found else found

    def _index(self, base: Text, total: Sum) -> Text:
        return Text(f"{base.within(ATOM)}[{signed_sum(self._addends(total)).text}]")

    def _moved(self, pointer: _Pointer) -> Text:
        if pointer.offset == Sum((), 0):
            return pointer.base
        if pointer.element > 1 and (index := pointer.offset.divided(pointer.element)):
            return Text(f"&{self._index(pointer.base, index).text}", UNARY)
        base = pointer.base if pointer.element == 1 else Text(f"(char*){pointer.base.within(UNARY)}", UNARY)
        return signed_sum([(False, base), *self._addends(pointer.offset)])

    def _element(self, pointer: _Pointer, kind: Type, size: int) -> Text:
        name, index = _data_type(kind, size), pointer.offset.divided(size)
        own = pointer.declared
        is_pun = own and own.bits == kind.bits == 32 and kind.kind != "b" and own.is_float != kind.is_float
        if index and pointer.element == size and not is_pun:
            return self._index(pointer.base, index)
        if index and pointer.base.text == "shared":
            return self._index(Text(f"shared_{name}"), index)
        if index and (index.terms or is_pun) and not (pointer.element > 1 and size > pointer.element):
            return self._index(Text(f"({name}*){pointer.base.within(UNARY)}", UNARY), index)
        return Text(f"*({name}*){self._moved(pointer).within(UNARY)}", UNARY)

    def _add(self, node: Expr) -> Text:
        pointer = None if expression_text.is_float(node) else self._based(node)
        return self._moved(pointer) if pointer else super()._add(node)

    def _place(self, place: Place) -> _Pointer | None:
        pointer = self._based(place.address)
        if (
            pointer is None
            and place.space is Space.SHARED
            and self.context.analysis.listing.sm < _FIRST_RANKED_SM
        ):
            total = addresses.of(place.address)
            return _Pointer(Text("shared"), 1, total) if total.divided(max(2, place.size)) else None
        return pointer

    def access(self, place: Place, kind: Type) -> Text:
        pointer = self._place(place)
        if pointer is None:
            space = "" if place.space in (Space.GLOBAL, Space.GENERIC) else f"{place.space} "
            return Text(
                f"*({space}{_data_type(kind, place.size)}*){self.text(place.address).within(UNARY)}", UNARY
            )
        own = pointer.declared
        in_parts = own and own.bits < 8 * place.size and not (kind == S32 and place.size == 4)
        return self._element(pointer, own if own and in_parts else kind, place.size)

    def is_declared_as(self, place: Place, kind: Type) -> bool:
        pointer = self._place(place)
        own = pointer.declared if pointer else None
        return own is not None and own.bits == kind.bits and (own.is_float or own.is_signed == kind.is_signed)

    def pointer(self, place: Place, kind: Type | None = None) -> Text:
        pointer = self._place(place)
        if pointer and kind and pointer.base.text == "shared" and pointer.offset.divided(place.size):
            return Text(f"&{self.access(place, kind).text}", UNARY)
        text = self._moved(pointer) if pointer else self.text(place.address)
        return Text(f"tmem[{text.text}]") if place.space is Space.TENSOR else text

    def data_type(self, value: Expr, size: int) -> Type:
        """Of each element that a load gives to this target, or that a store takes from this value."""
        first = terms.bare(value)
        first = first.args[0] if first.op is Op.PART and not first.detail else first
        kind = self.role(first).type or next(
            (each.type for each in (first, *first.args[: first.op is Op.JOIN]) if each.type.is_float), None
        )
        kind = kind or (
            U64 if self.role(first).pair else S32 if size == 4 and self._is_integer(first) else None
        )
        return (
            kind if kind and kind.bits <= 8 * size else B32 if size >= 4 else U8 if size == 1 else types.U16
        )
