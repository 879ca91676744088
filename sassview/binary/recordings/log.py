"""Reads a text as the log of a run: from the sanitizer, from cuda-gdb, or with a failed assert's messages."""

import re
from collections.abc import Iterator

from sassview.binary.recordings import debugger_log, log_lines, log_wrappers, sanitizer_log
from sassview.binary.recordings.log_frames import TRIPLE, block_in, thread_in
from sassview.binary.recordings.log_records import ASSERT, Action, Frame, Log, Operation, Report, Unit

_ASSERT_WORDS = ("] Assertion `",)
_WORDS = (*sanitizer_log.WORDS, *debugger_log.WORDS, *_ASSERT_WORDS)
_FAILED = re.compile(rf": block: {TRIPLE}, thread: {TRIPLE} (Assertion `.{{0,2000}}?` failed\.)")
_WHERE = re.compile(r"((?:(?<![\w.])[A-Z]:)?[^\s:>\]\"']{1,1000}\.[A-Za-z]\w{0,7}):(\d{1,9}): ")


def _failed_asserts(text: str) -> Iterator[Report]:
    """`FILE:84: NAME: block: [0,0,0], thread: [6,0,0] Assertion `...` failed.`"""
    for line in log_wrappers.rows(log_lines.excerpt(text, _ASSERT_WORDS, 1 << 12)):
        if _ASSERT_WORDS[0] in line and (found := _FAILED.search(line)):
            head = line[: found.start()]
            where = _WHERE.search(head, 0, 2000)
            frame = Frame(head[where.end() :], file=where[1], line=int(where[2])) if where else Frame()
            thread, block, call = thread_in(found[0]), block_in(found[0]), Operation(Action.CALL)
            yield Report(ASSERT, (frame,), call, thread, block, unit=Unit.THREAD, details=(found[7],))


def _with_asserts(reports: list[Report], messages: list[Report]) -> list[Report]:
    """The tools report the same failures again. cuda-gdb knows the kernel better, and the sanitizer worse."""
    again = [each for each in reports if each.kind.casefold() == ASSERT.casefold()]
    stopped = {each.frames[0].line: each.frames for each in again if each.kind == ASSERT}
    placed = [each._replace(frames=stopped.get(each.frames[0].line, each.frames)) for each in messages]
    return [*(each for each in reports if each.kind.casefold() != ASSERT.casefold()), *placed]


def may_be_in(text: str) -> bool:
    """Far quicker than `parse`."""
    return any(word in text for word in _WORDS)


def parse(text: str) -> Log | None:
    """None for a text with no report."""
    logs = list(filter(None, (sanitizer_log.parse(text), debugger_log.parse(text))))
    reports, messages = [each for log in logs for each in log.reports], list(_failed_asserts(text))
    if not (logs or messages):
        return None
    reports = _with_asserts(reports, messages) if messages else reports
    return Log(
        reports=reports,
        stops=[] if reports else [each for log in logs for each in log.stops],
        others=[each for log in logs for each in log.others],
        modules=[each for log in logs for each in log.modules],
        summaries=[each for log in logs for each in log.summaries],
        disassembled=any(log.disassembled for log in logs),
        cut=any(log.cut for log in logs),
    )
