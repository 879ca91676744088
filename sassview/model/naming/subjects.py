"""What can have a name."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

WHOLE = -1


class Kind(StrEnum):
    """What a `Subject` is. The comment tells what its `at` and its `part` are."""

    VALUE = auto()  # the `first` row of its variable; its register's bit, of a pair the lower one
    INPUT = auto()  # likewise, for a value that nothing in the function writes
    PARAMETER = auto()  # its number; the offset of a field
    LABEL = auto()  # its row
    LOOP = auto()  # the first row of its header
    REGION = auto()  # its first row; its last


class Subject(NamedTuple):
    """A value, a parameter or its field, a label, a loop or a region of one function."""

    kind: Kind
    at: int
    part: int = WHOLE


class Origin(StrEnum):
    """Who gave a name. Each ends the phrase "named …"."""

    USER = "by you"
    DEBUG = "by the debug information"
    TRITON = "by Triton's files"
    SOURCE = "after its source line"
    ROLE = "by its role"
    PLACE = "by its register or number"


class Named(NamedTuple):
    """A subject under its present name."""

    subject: Subject
    text: str
    origin: Origin


Chosen = Mapping[Subject, str]  # the user's names
