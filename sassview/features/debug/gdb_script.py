"""A cuda-gdb script that stops at one instruction, in one thread."""

import math
import re
from pathlib import Path

from sassview.binary import names
from sassview.binary.triple import parse_index
from sassview.errors import InputError, SelectionError
from sassview.features.export import output
from sassview.model.analysis import Analysis
from sassview.sass import registers
from sassview.storage import atomic

_MOST_THREADS = 1024
# A name can also be that of a host function, so the section tells whether a stop is the wanted one.
# With -G that stop is after the prologue, and the entry is found by walking back from it.
_SCRIPT = """\
# Stops before {address:#x} of {title} ({arch}):
#   {text}
# Run it with: cuda-gdb -x THIS_FILE --args PROGRAM [ARGUMENTS]
set pagination off
set confirm off
set breakpoint pending on
{catch}
run
pipe info symbol $pc | grep -qE '{section}'
while $_shell_exitcode
  continue
  pipe info symbol $pc | grep -qE '{section}'
end
{release}
set $entry = (unsigned long long) $pc
pipe info symbol $entry | grep -qE ' [+] [0-9]+ in section'
while !$_shell_exitcode
  set $entry = $entry - 8
  pipe info symbol $entry | grep -qE ' [+] [0-9]+ in section'
end
if (unsigned long long) $pc > $entry + {address:#x}
  echo This address is in the prologue, which has run once already.\\n
end
break *($entry + {address:#x}) if {condition}
if (unsigned long long) $pc != $entry + {address:#x}
  continue
end
if $_isvoid($_exitcode)
  cuda block {block} thread {thread}
  x/i $pc
  {show}
else
  echo That thread never reached the instruction.\\n
end
"""


def text(analysis: Analysis, row: int, block: str, thread: str) -> str:
    function, listing = analysis.section, analysis.listing
    if function.index is None:
        raise InputError("A script needs the program's own code, and this file has only instructions.")
    if not re.fullmatch(r"[\w$.]+", function.name, re.ASCII):
        raise InputError("This function's name has characters that cuda-gdb would take for commands.")
    places = {"blockIdx": parse_index(block, "block index"), "threadIdx": parse_index(thread, "thread index")}
    if math.prod(at + 1 for at in places["threadIdx"]) > _MOST_THREADS:
        raise SelectionError(f"No block has a thread {thread}: it holds at most {_MOST_THREADS:,} threads.")
    kernel, live = function.kind == "kernel", registers.names(analysis.life_ranges.before[row])
    return _SCRIPT.format(
        address=listing.addresses[row],
        title=analysis.title(),
        arch=function.arch,
        text=names.printable(listing.instructions[row].text).replace("\\", "/"),
        catch="set cuda break_on_launch application" if kernel else f"break '{function.name}'",
        release="set cuda break_on_launch none" if kernel else "delete",
        section=r"section \.text\." + re.sub(r"[$.]", r"[\g<0>]", function.name) + "( |$)",
        condition=" && ".join(
            f"{n}.{axis} == {at}" for n, each in places.items() for axis, at in zip("xyz", each, strict=True)
        ),
        block=",".join(map(str, places["blockIdx"])),
        thread=",".join(map(str, places["threadIdx"])),
        show=f"info registers {' '.join(live)}" if live else "echo No register is live here.\\n",
    )


def save(analysis: Analysis, row: int, block: str, thread: str, path: Path) -> None:
    output.refuse_input(path, *output.origin(analysis.section))
    atomic.write(path, text(analysis, row, block, thread).encode())
