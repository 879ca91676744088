"""Text that was saved or pasted from nvdisasm or `cuobjdump -sass`."""

import json
import re

from sassview.binary import limits
from sassview.binary.span import Span

_SIGN = re.compile(r"^\s*(/\*[0-9a-f]{4,}\*/\s|code for sm_\d|\.headerflags\s|\.elftype\s)", re.MULTILINE)


def text_of(data: bytes) -> str:
    """Whatever byte order mark and line ends the user's shell or editor gave it."""
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def looks_like(span: Span) -> bool:
    return any(map(_SIGN.match, text_of(span.read(0, 1 << 18)).split("\n")))


def read(span: Span) -> str:
    limits.enforce(span.size, limits.TEXT_BYTES, "The size of the listing in bytes")
    return text_of(span.read())
