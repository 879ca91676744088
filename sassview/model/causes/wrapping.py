"""Finds the integer of 32 bits that has wrapped before it became part of an address."""

from collections.abc import Iterator

import numpy as np

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.model.causes import spelling
from sassview.model.causes.access import Access
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.tree import Op

_LIMIT, _HASHING = 1 << 31, 1 << 28  # a literal factor from which a product is meant to wrap
_LARGE = 256
_SUMS = Op.ADD, Op.MULTIPLY, Op.NEGATE, Op.MULTIPLY_WIDE, Op.SELECT, Op.SHIFT_LEFT
_QUOTIENTS = Op.DIVIDE, Op.REMAINDER, Op.SHIFT_RIGHT
_CAST = "Cast the first factor to a 64-bit type, such as (size_t), before the product."
_IN_TRITON = "Convert the first factor with .to(tl.int64) before the product."


def _is_arithmetic(term: Term) -> bool:
    return term.widens or term.role is Role.CHOICE or any(map(term.does, _SUMS + _QUOTIENTS))


def _narrow(access: Access) -> Iterator[Term]:
    """The sums and products of 32 bits whose sign counts, the outermost first."""
    for each in access.term.within(lambda own: not _is_arithmetic(own)):
        heeds_sign = each.widens or any(map(each.does, (Op.MULTIPLY_WIDE, *_QUOTIENTS)))
        for own, node in zip(each.args, each.node.args, strict=True) if heeds_sign else ():
            own = access.reading.picked(own) or own
            parts = list(own.within(lambda part: not _is_arithmetic(part)))
            hashes = any(
                abs(n.number or 0) >= _HASHING for part in parts if part.does(Op.MULTIPLY) for n in part.args
            )
            if (
                own.bits == 32
                and node.type.is_signed
                and (own.does(Op.ADD) or own.does(Op.MULTIPLY))
                and not hashes
            ):
                yield own


def _first_to_wrap(reading: Reading, term: Term) -> Term:
    inner = (each for each in term.args if each.role is Role.STEP and (reading.exact(each) or 0) >= _LIMIT)
    return next((_first_to_wrap(reading, each) for each in inner), term)


def _cause(access: Access, term: Term, exact: int | None, *details: str) -> Cause:
    def fails(others: Reading) -> Array | None:
        return None if (found := others.exact(term)) is None else found >= _LIMIT

    own, blamed = access.reading.signed(term), _first_to_wrap(access.reading, term) if exact else term
    value = "passes 2³¹" if exact is None else f"is {exact:,}"
    wrapped = "" if own is None else f" to {own:,}"
    message = f"{spelling.text(term)} {value}, and wraps{wrapped} in 32 bits before it is widened."
    return access.cause(Kind.INDEX_OVERFLOW, message, _fix(access), blamed, fails, *details)


def _fix(access: Access) -> str:
    analysis = access.evidence.analysis
    line = analysis.listing.own_line(access.evidence.row)
    return _IN_TRITON if analysis.section.triton or (line and line.file.endswith(".py")) else _CAST


def _by_numbers(access: Access, term: Term, exact: int) -> Cause | None:
    """A wrong value that was loaded makes a product wrap too, and is then the cause."""
    evidence, loaded = access.evidence, term.of_role(Role.LOADED)
    meant = (
        None
        if access.address is None
        else access.address + (exact - (access.reading.signed(term) or 0)) * _scale(access, term)
    )
    known = [*evidence.mapped, *filter(None, [evidence.allocation])]
    if meant is not None and any(meant in each and len(each) >= _LIMIT for each in known):
        return _cause(access, term, exact, "Without that, the address would lie in the allocation.")
    if loaded and (
        access.suspect
        or evidence.mapped
        or exact >= 3 << 30
        or any(each in access.reading.inferred for each in loaded)
    ):
        return None
    return _cause(access, term, exact)


def _scale(access: Access, term: Term) -> int:
    """The bytes by which the address moves for each step of the term."""

    def within(own: Term, depth: int) -> int:
        own = access.reading.picked(own) or own
        if own is term or not _is_arithmetic(own) or depth > 12:
            return int(own is term)
        found = [within(each, depth + 1) for each in own.args]
        if own.does(Op.MULTIPLY) or own.does(Op.MULTIPLY_WIDE):
            a, b = (access.reading.signed(each) or 0 for each in own.args)
            return found[0] * b + found[1] * a
        return sum(found) if own.widens or own.does(Op.ADD) else 0

    return within(access.term, 0)


def _lands_in_allocation(access: Access, term: Term) -> bool:
    """A log has no parameters. The address is 2³² elements before a place that no int can count to."""
    found, scale, exact = access.evidence.allocation, _scale(access, term), access.reading.exact(term)
    is_small = exact is not None and not term.of_role(Role.ADVANCE)
    if not (found and access.address and access.base and scale > 0) or is_small:
        return False
    return (meant := access.address + (scale << 32)) in found and meant - found.start >= _LIMIT * scale


def _by_allocation(access: Access) -> Cause | None:
    found, room = (
        [each for each in narrow(access) if _lands_in_allocation(access, each)],
        access.evidence.allocation,
    )
    if not (found and room and access.base):
        return None
    if access.pointer is None and access.reading.solve(access.base, room.start):
        access.reading.work_back(access.term)
    evidence = f"Without that, the address would lie in the allocation of {len(room):,} bytes."
    if known := wrapped(access):
        return _cause(access, *known, evidence)
    first, *others = [each for each in found if has_product(each)] or found
    if not others:
        return _cause(access, first, None, evidence)
    which = " or ".join(spelling.text(each, 50) for each in (first, *others[:2]))
    message = f"A product passes 2³¹, and wraps in 32 bits before it is widened: {which}."
    return access.cause(
        Kind.INDEX_OVERFLOW, message, _fix(access), first, None, evidence, "A dump would tell which."
    )


def has_product(term: Term) -> bool:
    """Of two values, or by a number that is large enough to matter."""
    products = (each for each in term.within(lambda own: not _is_arithmetic(own)) if each.does(Op.MULTIPLY))
    return any(
        all(own.number is None or abs(own.number) >= _LARGE for own in each.args) or each.of_role(Role.LOADED)
        for each in products
    )


def narrow(access: Access) -> list[Term]:
    return list(_narrow(access)) if access.is_sound else []


def wrapped(access: Access) -> tuple[Term, int] | None:
    for term in narrow(access):
        exact, own = access.reading.exact(term), access.reading.signed(term)
        if exact is not None and exact[0] >= _LIMIT and np.isfinite(exact[0]) and (own or -1) < 0:
            return term, int(exact[0])
    return None


def may_wrap(access: Access) -> bool:
    """Also where a product is not known, and the index is one that an int hardly holds."""
    is_large = _LIMIT >> 1 <= abs(access.offset or 0) // access.size <= _LIMIT + (_LIMIT >> 1)
    unknown = (each for each in narrow(access) if has_product(each) and access.reading.exact(each) is None)
    return bool(wrapped(access)) or (is_large and any(unknown))


def find(access: Access) -> Cause | None:
    if found := wrapped(access):
        return _by_numbers(access, *found)
    return _by_allocation(access)
