"""The names that the user has given to a function's parts. They are stored with its notes."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from sassview.binary import names
from sassview.errors import InputError, SelectionError
from sassview.model.analysis import Analysis
from sassview.model.naming import given, keys, places
from sassview.model.naming.subjects import WHOLE, Chosen, Kind, Subject
from sassview.sass import registers
from sassview.storage import notes

T = TypeVar("T")
LONGEST = 80  # characters of a name
_BETWEEN = " | "
_RESERVED = {"RZ", "URZ", "PT", "UPT"}
_RESERVED |= {f"{name}.{axis}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim") for axis in "xyz"}


class Change(NamedTuple):
    """One renaming. An empty text is the automatic name."""

    subject: Subject
    old: str
    new: str

    def reversed(self) -> "Change":
        return Change(self.subject, self.new, self.old)


def tidy(text: str) -> str:
    """One line, with nothing that cannot be seen or that a terminal or a text layout would act on."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(each if each.isprintable() else "\ufffd" for each in line)


def checked(analysis: Analysis, chosen: Chosen, subject: Subject, text: str) -> str:
    """The name as it is stored. Values may share one, since those that are live together get a suffix."""
    name = tidy(text)
    if len(name) > LONGEST:
        raise SelectionError(f"A name has at most {LONGEST} characters. Give a shorter one.")
    if name in registers.BIT_OF or name in _RESERVED:
        raise SelectionError(f"{name} already means something else in the code. Give another name.")
    taken = {
        Subject(Kind.PARAMETER, number, part): field.name
        for number, each in enumerate(given.declared(analysis))
        for part, field in ((WHOLE, each), *each.fields.items())
    } | dict(chosen)
    for other, its in taken.items():
        if its == name and other != subject and Kind.PARAMETER in (other.kind, subject.kind):
            raise SelectionError(f"That is the name of {places.described(analysis, other)}. Give another.")
    return name


def digest(analysis: Analysis) -> str:
    return analysis.remember(digest, lambda: keys.digest_of(analysis.listing))


def _kernel_digest(analysis: Analysis) -> str | None:
    """Names a kernel by its file and its declaration, so that parameters keep their names in any build."""

    def of() -> str | None:
        paths, declared = analysis.section.unit.workspace.inputs[:1], given.declared(analysis)
        name = names.without_hashes(analysis.section.demangled)
        parts = [
            [os.path.realpath(each) for each in paths],
            name,
            [(each.name, each.size) for each in declared],
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:40] if paths and declared else None

    return analysis.remember(_kernel_digest, of)


def _of_parameters(stored: Mapping[str, T]) -> dict[str, T]:
    return {key: text for key, text in stored.items() if key.startswith(Kind.PARAMETER)}


def _stored(analysis: Analysis) -> dict[str, str]:
    inherited: dict[str, str] = {}
    if kernel := _kernel_digest(analysis):
        with suppress(InputError):  # it only has copies
            inherited = _of_parameters(notes.load_names(kernel))
    return inherited | notes.load_names(digest(analysis))


def _both(first: str, second: str) -> str:
    return _BETWEEN.join(dict.fromkeys(filter(None, [*first.split(_BETWEEN), *second.split(_BETWEEN)])))


def _chosen(analysis: Analysis, stored: Mapping[str, str]) -> dict[Subject, str]:
    """Two names of what has turned out to be one variable are both shown."""
    found: dict[Subject, str] = {}
    for key, text in stored.items():
        if (name := names.clipped(tidy(text), 3 * LONGEST)) and (subject := keys.subject_of(analysis, key)):
            found[subject] = _both(found[subject], name) if subject in found else name
    return found


def load(analysis: Analysis) -> Chosen:
    """Raises an `InputError` if the notes cannot be read. Not for the GUI thread."""
    return _chosen(analysis, _stored(analysis))


def save(analysis: Analysis, *changes: Change) -> str:
    """A stored name other than `old`, which the user has not seen, is kept beside the new one.

    Returns what the user should be told about the file, if anything. Not for the GUI thread.
    """
    found: dict[str, str | None] = {}

    def to(stored: dict[str, str]) -> dict[str, str | None]:
        now, changed = _chosen(analysis, stored), {each.subject for each in changes}
        found.update({key: None for key in stored if keys.subject_of(analysis, key) in changed})
        for subject, old, new in changes:
            other = now.get(subject, "")
            now[subject] = new if other in ("", old) else _both(other, new)
            found[keys.key_of(analysis.listing, subject)] = now[subject] or None
        return found

    remark = notes.save_names(digest(analysis), to)
    if (copies := _of_parameters(found)) and (kernel := _kernel_digest(analysis)):
        notes.save_names(kernel, lambda _: copies)
    return remark


def parameters(analysis: Analysis) -> dict[str, Subject]:
    """The names of parameters and their fields. Notes that cannot be read have none."""
    try:
        own = _of_parameters(_stored(analysis))
    except InputError:
        return {}
    return {text: subject for subject, text in _chosen(analysis, own).items()}
