"""Stands in for cuda-gdb, and answers as the real one did in an exchange of tests/recorded/crashes."""

import re
import sys
from pathlib import Path

EXCHANGE = Path(__file__).parents[1] / "recorded/crashes/exchange.txt"
_OF_ONE_THREAD = re.compile(r"-data-list-register-values|-cuda-info-lanes|-stack-|.*\$")
_FOCUS = re.compile(r'CudaFocus=\{.*?(kernel="\d+").*?(blockIdx=.*?threadIdx="[^"]*")')


def install(folder, monkeypatch, script=None, exchange=EXCHANGE):
    program = folder / "cuda-gdb"
    program.write_text(script or f"#!/bin/sh\nexec '{sys.executable}' '{__file__}' '{exchange}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("SASSVIEW_TOOLS", str(folder))


def after(state, command, answer):
    """How often the program has moved, and the thread in focus."""
    focus = _FOCUS.search("".join(answer))
    return state[0] + command.startswith("-exec-"), focus.groups() if focus else state[1]


def read(exchange):
    """For each command, the answers by the state in which it was asked."""
    turns, answers, state = [], {}, (0, None)
    for line in exchange.read_text().splitlines():
        if line.startswith("> "):
            turns.append((line[2:].lstrip("0123456789"), []))
        elif turns:
            turns[-1][1].append(line)
    for command, answer in turns:
        answers.setdefault(command, {}).setdefault(state, answer)
        state = after(state, command, answer)
    return answers


def main():
    """A client may ask fewer questions, or in another order. No thread gets another's registers."""
    answers, state = read(Path(sys.argv[1])), (0, None)
    for line in sys.stdin:
        token, command = re.match(r"(\d*)(.*)", line).groups()
        if command == "-gdb-exit":
            return
        if command.startswith("-inferior-tty-set"):
            Path(command.split()[1]).write_text("printed by the program\n")
            print(f"{token}^done", flush=True)
            continue
        known = answers.get(command, {})
        others = sorted(known, key=lambda asked: (asked[0] < state[0], abs(asked[0] - state[0])))
        asked = state if state in known or _OF_ONE_THREAD.match(command) else next(iter(others), None)
        answer = known.get(asked, ['^error,msg="Not recorded"'])
        state = after(state, command, answer)
        print(*(re.sub(r"^\d*\^", f"{token}^", each) for each in answer), sep="\n", flush=True)


if __name__ == "__main__":
    main()
