"""Names the term of a global address that is wrong."""

import math

import numpy as np

from sassview.analysis.crash import terms
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.model.causes import in_common, spelling, wrapping
from sassview.model.causes.access import Access
from sassview.model.causes.evidence import without_registers
from sassview.sass.numbers.formats import Array

_NULL_PAGE, _NEAR_NULL, _LEAST_POINTER, _MOST_POINTER = 1 << 16, 1 << 24, 1 << 32, 1 << 49
_PAGE, _MOST_MEMORY = 1 << 21, 1 << 39  # what the driver maps at once; more than any GPU has
_GRAIN = 512  # cudaMalloc rounds up to it
_BY_SANITIZER = "Run it under compute-sanitizer, which knows the bounds of each allocation."
_WILD = "Check where it comes from: it may have been freed, be the host's, or never have been set."
_BY_DUMP = "Record a core dump, which has the parameters and the registers."


def null(access: Access) -> Cause | None:
    base, pointer, address = access.base, access.pointer, access.address
    is_given = base is not None and base.role is Role.PARAMETER and not access.of_index(Role.LOADED)
    if pointer is None and (address is None or address >= (_LEAST_POINTER if is_given else _NEAR_NULL)):
        return None
    if (pointer or 0) >= _NULL_PAGE or (base is None and (address or 0) >= _NULL_PAGE):
        return None
    state = f"is {pointer:#x}, a null pointer plus an offset" if pointer else "is null"
    if base is None:
        message = f"It {access.verb} at {address:#x}, through a null pointer."
        return access.cause(Kind.NULL_POINTER, message, "Test the pointer, or set it first.")
    if base.role is Role.LOADED:
        where = "" if base.row is None else f", loaded at {access.evidence.place(base.row)},"
        message = f"The pointer {access.base_name}{where} {state}."
        fix = "Fill in that entry before the launch, or test the pointer after loading it."
        return access.cause(Kind.NULL_POINTER, message, fix, base)
    fix = "Test the pointer, or set it first."
    if base.role is Role.PARAMETER:
        fix = "Pass an array, and check that its allocation succeeded. If it is optional, test it."
    message = f"The pointer {access.base_name} {state}, and this {access.verb} through it."
    return access.cause(Kind.NULL_POINTER, message, fix, base)


def _wild(access: Access) -> Cause | None:
    """No id fits a pointer that was freed, or that is the host's."""
    pointer, mapped, base = access.pointer, access.evidence.mapped, access.base
    if pointer is None or base is None or base.role not in (Role.PARAMETER, Role.LOADED):
        return None
    if base.role is Role.PARAMETER and any(
        each.start // _PAGE == pointer // _PAGE for each in access.evidence.variables
    ):
        message = f"The pointer {access.base_name} points among the module's own variables and strings."
        fix = "If it is from cudaMalloc, it was freed and its address used again. Otherwise check the index."
        return (
            None
            if access.address and access.address % access.size
            else access.cause(None, message, fix, base)
        )
    is_outside = mapped and not any(each.start <= pointer <= each.stop for each in mapped)
    if (room := access.evidence.allocation) and access.address:  # one that held the pointer would be nearer
        is_outside = room.stop <= pointer <= access.address or access.address <= pointer < room.start
        is_outside = is_outside or (
            access.address >= pointer and access.address - pointer < room.start - access.address
        )
    is_outside = is_outside or (not mapped and access.evidence.thread.exists("global", pointer) is False)
    if not (is_outside or not _LEAST_POINTER <= pointer < _MOST_POINTER):
        return None
    message = f"The pointer {access.base_name} is {pointer:#x}, which is itself no memory of the GPU."
    return access.cause(None, message, _WILD, base)


def misaligned(access: Access) -> Cause | None:
    size, reading, address = access.size, access.reading, access.address
    is_said = "isaligned" in " ".join([access.evidence.kind, *access.evidence.said])
    if not (is_said if address is None else address % size):
        return None
    parts = [each for each in terms.scaled(access.term) if each[0] % size] if access.is_sound else []
    known = [(factor, each) for factor, each in parts if factor * (reading.number(each) or 0) % size]
    unknown = [(factor, each) for factor, each in parts if reading.number(each) is None]
    named = [each for each in known if each[1].number is None] or [
        each for each in unknown if each[1] is not access.base
    ]
    if (
        known
        and address is not None
        and sum(f * (reading.number(each) or 0) for f, each in known) % size != address % size
    ):
        named = [each for each in unknown if each[1] is not access.base] or unknown or named
    factor, term = next(iter(named or known or unknown), (0, None))
    need, number = (
        f"this access of {size} bytes needs a multiple of {size}",
        reading.signed(term) if term else None,
    )
    fix = (
        f"Keep that offset a multiple of {size} bytes, as by padding each row to it, "
        "or use a narrower access."
    )
    if term is None:
        message = f"The address is {'off' if address is None else f'{address % size} bytes off'}, and {need}."
    elif term is access.base:
        message = (
            f"The pointer {access.base_name} is itself {(number or address or 0) % size} bytes off, "
            f"and {need}."
        )
        fix = f"Pass a pointer at a multiple of {size} bytes, or use a narrower access for such views."
    elif term.number is not None:
        message = f"The address has a fixed offset of {factor * term.number:,} bytes, and {need}."
    else:
        amount = "" if number is None else f", here {factor * number:,}"
        message = (
            f"{spelling.text(term)} moves the address in steps of {abs(factor):,} "
            f"byte{'s' * (abs(factor) != 1)}{amount}, and {need}."
        )

    if (
        term
        and term is not access.base
        and number is None
        and access.base
        and access.pointer is None
        and access.space == "global"
    ):
        message = (
            f"Either {spelling.text(term)}, in steps of {abs(factor):,} bytes, "
            f"or {access.base_name} itself is off, and {need}."
        )

    def fails(others: Reading) -> Array | None:
        found = [
            None if (own := others.bits(each)) is None else own.astype(np.int64) * factor
            for factor, each in known
        ]
        return None if not found or any(each is None for each in found) else sum(found) % size != 0  # type: ignore[arg-type]

    return access.cause(Kind.MISALIGNED_OFFSET, message, fix, term, fails)


def _has_witness(access: Access) -> bool:
    """Whether another thread has made this access through the same pointer, and has not failed."""
    evidence = access.evidence
    for block, thread in evidence.spared:
        other = Reading(without_registers(evidence.row, block, thread, constants=access.reading.constants))
        if in_common.comes(evidence, evidence.row, other).all():
            return True
    return False


def _is_minus_one(access: Access, start: int) -> bool:
    """Whether the address is that of a loaded index of -1, the usual mark for none."""
    trial, loaded = Access(access.evidence, access.term), access.of_index(Role.LOADED)
    if trial.base and trial.reading.solve(trial.base, start):
        trial.reading.work_back(trial.term)
    return len(loaded) == 1 and trial.reading.signed(loaded[0]) == -1


def _fits_allocation(access: Access) -> bool:
    """Whether the log's nearest allocation is the one that the address counts from."""
    found, base, address = access.evidence.allocation, access.base, access.address
    if not (found and base and address):
        return False
    if access.pointer is not None:
        return access.pointer in found
    nearest = min(access.evidence.addresses, key=lambda each: abs(each - found.stop), default=address)
    # An array that was freed cannot have started in the padding, or before the end of one that lives.
    room = -len(found) % _GRAIN if access.of_index(Role.LOADED) else max(access.size, -len(found) % _GRAIN)
    is_at_end = found.stop - access.size < nearest < found.stop + room and not found.start % _GRAIN
    if len(found) < _GRAIN // 4 or not (is_at_end or _is_minus_one(access, found.start)):
        return False
    if access.reading.solve(base, found.start):
        access.reading.work_back(access.term)
    return True


def _is_pointer_sound(access: Access) -> bool:
    """A pointer that was freed fails as a bad index does, so something must speak for it."""
    evidence, reading, pointer = access.evidence, access.reading, access.pointer
    if access.base and access.base.role is Role.VARIABLE:
        return True
    if access.base is None or access.base.role in (Role.UNKNOWN, Role.CHOICE):  # it may have its own index
        return pointer is not None and bool(evidence.thread.exists("global", pointer))
    if evidence.mapped or (pointer and evidence.thread.exists("global", pointer)):
        return pointer is not None
    if _fits_allocation(access):
        return True
    if abs(access.offset or 0) >= _MOST_MEMORY or (access.suspect and abs(access.offset or _PAGE) >= _PAGE):
        return True
    if (
        access.verb == "reads"
        and any(reading.number(each) for each in access.of_index(Role.ADVANCE))
        and not evidence.is_log
    ):
        return True  # the loop's first trip has loaded through it
    loads = (reading.number(each.args[0]) for each in access.of_index(Role.LOADED))
    if pointer is not None and any(each is not None and each // _PAGE == pointer // _PAGE for each in loads):
        return True
    is_common = access.base is not None and access.base.role is Role.PARAMETER
    return is_common and _has_witness(access)


def _room(access: Access) -> range | None:
    """The most that the array can span."""
    pointer, evidence = access.pointer, access.evidence
    if pointer is not None and access.base and access.base.extent:
        return range(pointer, pointer + access.base.extent)
    known = [*evidence.mapped, *filter(None, [evidence.allocation])]
    return next((each for each in known if pointer is not None and pointer in each), None)


def _least_offset(access: Access) -> int:
    """Where only the address's upper word is left, and puts it beyond any GPU's memory. Else 0."""
    found = 0 if access.pointer is None else ((access.upper_word or 0) << 32) - access.pointer
    return found if found >= _MOST_MEMORY else 0


def _where(access: Access) -> str:
    offset, room, name = access.offset, _room(access), access.base_name
    if offset is None or access.pointer is None:
        return (
            f"at least {least:,} bytes after {name}"
            if (least := _least_offset(access))
            else f"outside {name}"
        )
    if offset < 0:
        return f"{-offset:,} bytes before {name}"
    is_telling = room and (offset < 64 * len(room) or not access.evidence.mapped)
    has = (
        f", which has {'at most ' * bool(access.evidence.mapped)}{room.stop - access.pointer:,} bytes"
        if room and is_telling
        else ""
    )
    return f"to byte {offset:,} of {name}{has}"


def index_text(access: Access) -> tuple[str, Term | None]:
    """The offset in elements, and the part of it that adds the most."""
    parts = [
        each for each in terms.scaled(access.term) if each[1] is not access.base and each[1].number is None
    ]
    step, most = max(
        parts, key=lambda each: abs(each[0] * (access.reading.signed(each[1]) or 0)), default=(0, None)
    )
    rest = [each for each in terms.addends(access.term) if each is not access.base and each.number is None]
    while (
        len(rest) == 1
        and (inner := [each for each in rest[0].args if each.number is None])
        and len(inner) == 1
    ):
        if not (rest[0].widens or rest[0].node.op in ("multiply", "multiply_wide")):
            break
        rest = inner
    is_known = all(access.reading.number(each) is not None for _, each in parts)
    whole = rest[0] if len(rest) == 1 else most if is_known else None
    if whole is None:
        return "The index", None
    if whole.role is Role.ADVANCE:
        step = math.gcd(*(access.reading.signed(each) or 0 for each in whole.args))
        return f"The loop, which steps by {step:,}," if step else "The loop", whole
    own = access.reading.signed(whole)
    steps = f", in steps of {step:,} bytes," * (len(rest) > 1 and step != access.size)
    return f"The index {spelling.text(whole)}{steps}" + ("" if own is None else f" is {own:,}, and"), whole


def bad_index(access: Access, where: str, fails: in_common.Fails | None = None) -> Cause:
    loaded = access.of_index(Role.LOADED) if access.is_sound else []
    if access.suspect or len(loaded) == 1:
        term, how = access.suspect or (loaded[0], "")
        known = access.reading.number(term) is not None
        lead = f"The index {access.loaded_text(term)}{f', {how}' * bool(how)}, " + "and " * known
        fix = "Mend what writes that value, or check it against the bound before it is used."
        return access.cause(Kind.BAD_INDEX, f"{lead}takes the access {where}.", fix, term)
    lead, blamed = index_text(access) if access.is_sound else ("The index", None)
    evidence, indices = access.evidence, {own.name for own in access.of_index(Role.INDEX)}
    tests = [
        f"{spelling.text(each)}, at {evidence.place(test.row)}"
        for test, each in evidence.terms.needs(evidence.row)
        if indices & {own.name for own in each.of_role(Role.INDEX)}
    ]
    more = ", or else allocate more" * ((access.offset or 0) < 1 << 32)
    if (access.offset or 0) < 0:
        fix = "Test the lower bound too, so that the index cannot be negative."
    elif tests:
        fix = (
            f"The thread has passed the test {tests[0]}, so that is wrong or not enough. "
            f"Check the whole index against the size{more}."
        )
    else:
        fix = f"Check the index against the size first{more}."
    is_untested = access.is_sound and not (tests or access.of_index(Role.ADVANCE))
    return access.cause(
        Kind.BAD_INDEX,
        f"{lead} takes the access {where}.",
        fix,
        blamed,
        fails,
        "No test before it depends on that index." * is_untested,
    )


def _lost(access: Access) -> str:
    """A load most often overwrites only the lower word of its own address."""
    if access.evidence.is_log:
        return "The log does not have the address."
    upper, pointer = access.upper_word, access.pointer
    if upper is None or pointer is None or upper == pointer >> 32:
        return "The address is not known, since the registers that it was made of are lost."
    products = [each for each in wrapping.narrow(access) if wrapping.has_product(each)]
    if upper > pointer >> 32:
        return (
            f"It {access.verb} at least {(upper << 32) - pointer:,} bytes after {access.base_name}, "
            "and the index is lost."
        )
    wraps = "".join(
        f": either {spelling.text(each)} has wrapped in 32 bits, or a value in it is wrong"
        for each in products[:1]
    )
    return (
        f"It {access.verb} more than {pointer - (upper + 1 << 32):,} bytes before {access.base_name}{wraps}."
    )


def _unsettled(access: Access) -> Cause:
    evidence, loaded = access.evidence, access.of_index(Role.LOADED)
    fix = _BY_DUMP if evidence.is_log else _BY_SANITIZER
    if found := wrapping.wrapped(access):
        message = (
            f"{spelling.text(found[0])} wraps in 32 bits, "
            "and either that or the value loaded for it is wrong."
        )
        return access.cause(
            None, message, "Check the loaded value. If it is right, widen it before the product.", found[0]
        )
    if access.address is None:
        return access.cause(None, _lost(access), _BY_SANITIZER)
    if access.offset == 0:
        message = f"It {access.verb} at {access.base_name} itself, so that pointer is no memory of the GPU."
        return access.cause(None, message, _WILD, access.base)
    index = f"the index {access.loaded_name(loaded[0])}" if loaded else "its index"
    place = f"at {access.address:#x}" if access.offset is None else _where(access).replace("to byte", "byte")
    return access.cause(
        None,
        f"It {access.verb} {place}, and nothing shows whether {access.base_name} or {index} is wrong.",
        fix,
    )


def find(access: Access) -> Cause:
    evidence, address = access.evidence, access.address
    if found := null(access) or _wild(access):
        return found
    is_inside = address is not None and any(address in each for each in evidence.mapped)
    is_far = abs(access.offset or 0) >= _LEAST_POINTER or (
        evidence.mapped and not is_inside and address is not None
    )
    if not is_far and (found := misaligned(access)):
        return found
    if is_inside or ("Misaligned" in evidence.kind and address is not None and not address % access.size):
        message = "This thread's own address is good, so the fault is another's, or the memory is read-only."
        return access.cause(None, message, _BY_SANITIZER)
    if found := wrapping.find(access):
        return found
    is_doubtful = wrapping.may_wrap(access) and not (access.suspect or evidence.mapped)
    is_lost = address is None and (
        any(map(wrapping.has_product, wrapping.narrow(access))) or not access.of_index(Role.LOADED)
    )
    is_lost = is_lost and not (evidence.mapped and _least_offset(access))  # no wrap leads that far up
    if is_doubtful or is_lost or not _is_pointer_sound(access):
        return _unsettled(access)

    def fails(others: Reading) -> Array | None:
        if (room := _room(access)) is None or (own := others.bits(access.term)) is None:
            return None
        return (own < room.start) | (own >= room.stop)

    return bad_index(access, _where(access), fails)
