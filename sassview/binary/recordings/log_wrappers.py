"""Takes a log's lines out of what encloses them: a terminal's codes, JSON, quotes, HTML and borders."""

import html
import json
import re

_ESCAPE = re.compile(
    r"(?:\x1b|\^\[|␛|\\u001b|\\x1b|#033)(?:\[[\d;?]{0,20}[A-Za-z]|\(B)|\x1b[\]_][^\x07\n]{0,200}\x07"
)
_MESSAGE_KEY = re.compile(r"(?i)[@_]?(?:log|msg|message|text|textPayload|line|body|event|output|raw)")
_PROCESS_KEY = re.compile(r"(?i)_?(?:\w*rank|pid|host(?:name)?|node|pod)")
# A possessive repeat takes an atomic group: early releases of Python 3.11 lose their place in a plain one.
_LITERAL = re.compile(r"""[ \t]*+b?(["'])((?>\\.|(?!\1)[^\\])*+)\1,?""")
_ESCAPED = re.compile(r"""\\([nrt"'\\])""")
_MEANINGS = {"n": "\n", "r": "", "t": "\t"}
_LAST_CELL = re.compile(r'([^"]*+)(?<=,)"((?>[^"]|"")*+)"')
_QUOTED_LINE_END = re.compile(r'(?:\\r)?\\n(?===|")')  # in a `repr` that is part of a longer line
_BORDERS = "|│┃║"


def _of_record(row: str) -> str:
    """The message of a line of JSON. Each of its lines starts with what names the process."""
    try:
        record = json.loads(row)
    except (ValueError, RecursionError):
        return row
    texts = [value for key, value in record.items() if _MESSAGE_KEY.fullmatch(key) and isinstance(value, str)]
    if not texts:
        return row
    tag = "".join(f"{value}: " for key, value in record.items() if _PROCESS_KEY.fullmatch(key))[:100]
    return "\n".join(tag + line for line in max(texts, key=len).splitlines() or [""])


def _inside(row: str) -> str:
    last = row.rstrip()[-1:]
    if last == "}" and row.lstrip().startswith("{"):
        return _of_record(row)
    if last in ('"', "'", ","):
        if literal := _LITERAL.fullmatch(row.rstrip()):  # in a notebook, or printed by Python
            return _ESCAPED.sub(lambda found: _MEANINGS.get(found[1], found[1]), literal[2]).removesuffix(
                "\n"
            )
        if cell := _LAST_CELL.fullmatch(row.rstrip()):  # of a CSV
            return cell[1] + " " + cell[2].replace('""', '"')
    elif last and last in _BORDERS and last in row.rstrip()[:-1]:
        return row.rstrip()[:-1].rstrip()
    return row


def rows(text: str) -> list[str]:
    text = "\n".join(map(_inside, _ESCAPE.sub("", text).split("\n")))
    text = re.sub(r"<br ?/?>\n?", "\n", _QUOTED_LINE_END.sub("\n", text)).replace("\0", "")
    text = text.replace("\\u003c", "<").replace("\\u003e", ">").replace("\\u0026", "&")
    if "&lt;" in text or "&gt;" in text or "&amp;" in text:
        text = re.sub(r"&(?:lt|gt|amp|quot|nbsp|#\d{2,3});", lambda found: html.unescape(found[0]), text)
    return text.split("\n")
