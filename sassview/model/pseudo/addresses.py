"""An address as a sum of scaled terms, from which a base and an index are taken."""

from typing import NamedTuple

from sassview.analysis.dataflow import terms
from sassview.analysis.dataflow.values import bound
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Expr, Op


class Sum(NamedTuple):
    """Its value is `constant` plus each term times its factor, in the width of the address."""

    terms: tuple[tuple[int, Expr], ...]
    constant: int

    def scaled(self, factor: int) -> "Sum":
        return Sum(tuple((own * factor, each) for own, each in self.terms), self.constant * factor)

    def divided(self, size: int) -> "Sum | None":
        if not size or self.constant % size or any(factor % size for factor, _ in self.terms):
            return None
        return Sum(tuple((factor // size, each) for factor, each in self.terms), self.constant // size)

    def without(self, at: int) -> "Sum":
        return Sum(self.terms[:at] + self.terms[at + 1 :], self.constant)


def _signed(node: Expr) -> int:
    return build.signed_value(terms.integer(node, True))


def of(address: Expr) -> Sum:
    node = terms.bare(address)
    if node.op is Op.NUMBER:
        return Sum((), _signed(node))
    if terms.is_integer(node, Op.ADD):
        parts = list(map(of, node.args))
        factors: dict[Expr, int] = {}
        for factor, term in (term for each in parts for term in each.terms):
            factors[term] = factors.get(term, 0) + factor
        found = tuple((factor, term) for term, factor in factors.items() if factor)
        return Sum(found, sum(each.constant for each in parts))
    if terms.is_integer(node, Op.NEGATE):
        return of(node.args[0]).scaled(-1)
    if terms.is_integer(node, Op.MULTIPLY) and node.args[1].op is Op.NUMBER:
        return of(node.args[0]).scaled(_signed(node.args[1]))
    if node.op is Op.MULTIPLY_WIDE and node.args[1].op is Op.NUMBER:
        return of(terms.convert(node.args[0], node.type)).scaled(build.signed_value(node.args[1]))
    if terms.is_extension(node) and node.args[0].type.bits == 32:
        product = terms.bare(node.args[0])
        scale = product.args[1].number if terms.is_integer(product, Op.MULTIPLY) else None
        if scale and bound(product.args[0]) * scale < 1 << 31:  # it cannot wrap
            return Sum(((scale, terms.convert(product.args[0], types.U64)),), 0)
    return Sum(((1, node),), 0)
