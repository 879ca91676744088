"""Recognises a PTX text file."""

import codecs
import re

from sassview.binary.architecture import Architecture
from sassview.binary.containers import saved_text

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_START = re.compile(r"\s*\.version\s+[\d.]+\s+\.target\s+(?:sm|compute)_(\d{2,3})([af]?)\b", re.ASCII)


def target(head: bytes) -> Architecture | None:
    """The `.target` of a PTX file. None unless the text starts as PTX, so quoted PTX is ignored."""
    if b".target" not in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    match = _START.match(_COMMENT.sub(" ", saved_text.text_of(head)))
    return Architecture(int(match[1]), match[2]) if match else None
