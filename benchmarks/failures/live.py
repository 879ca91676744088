"""Runs failures under a real cuda-gdb, and interrupts those that hang. It needs a GPU.

    python -m benchmarks.failures.live SET PROGRAM NAME...

PROGRAM is the set's, as record.py builds it.
"""

import sys
import threading
from contextlib import closing

import sassview
from benchmarks.failures import recorded
from benchmarks.failures.case import HANGS
from sassview.model.recordings.live import Live, finder
from sassview.toolchain.gdb import Gdb


def main() -> None:
    which, program, *names = sys.argv[1:]
    binary = sassview.open(program)
    for case in (each for each in recorded.cases(which) if each.name in names):
        with closing(Gdb(["--args", program, case.name], None, lambda _: None)) as gdb:
            live = Live(gdb, finder(binary.functions))
            live.start([])
            if case.forms[0] in HANGS:
                threading.Timer(1, live.interrupt).start()
            found = live.move("continue", []).cause()
            print(
                recorded.verdict(case, [found] if found else []),
                case.name,
                found and found.message,
                flush=True,
            )


if __name__ == "__main__":
    main()
