"""`sassview crash`"""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sassview.binary.names import printable
from sassview.cli import choice, console
from sassview.errors import SelectionError

if TYPE_CHECKING:
    from sassview.analysis.crash.cause import Cause
    from sassview.analysis.crash.snapshot import Snapshot
    from sassview.binary.entry import Problem
    from sassview.binary.triple import Triple
    from sassview.features.crash.fault_story import Story
    from sassview.model.analysis import Analysis
    from sassview.model.recordings.crash import Crash, Fault, Site, Waiting

    Wanted = tuple[Triple | None, Triple | None]  # a block and a thread

_PLACES = 20


def _print_thread(analysis: "Analysis", snapshot: "Snapshot", story: "Story | None") -> None:
    from sassview.features.crash import annotations, fault_story
    from sassview.sass import registers

    listing = analysis.listing
    for sentence in story.sentences if story else ():
        console.print_wrapped(sentence, "  ")
    if story and story.chain:
        print("\nHow the address was made")
        console.print_table(
            ("at", "instruction", "result", "from"),
            ((listing.place(row), listing.instructions[row].text, *rest) for row, *rest in story.chain),
        )
    print("\nStack, where the warp stopped")
    for (function, address, source), times in fault_story.stack(snapshot):
        place = "" if address is None else f" +{address:#x}"
        print(printable(f"  {function}{place}  {source}{f'  ({times} times)' * (times > 1)}".rstrip()))
    if snapshot.variables:
        console.print_wrapped(
            ", ".join(f"{name} = {text}" for name, text in snapshot.variables), "Variables: "
        )
    if snapshot.row is not None:
        held = sum(1 << bit for bit in snapshot.registers)
        title = f"Live at {listing.address_text(snapshot.row)}: "
        sure = annotations.live_at(analysis, snapshot.row) & ~snapshot.overwritten
        print()
        console.print_wrapped(
            annotations.values_text(analysis, snapshot.row, snapshot.registers, sure) or "none", title
        )
        if lost := snapshot.overwritten & held:
            console.print_wrapped(
                "all" if lost == held else registers.summary(lost), "May have changed since the fault: "
            )


def _print_cause(cause: "Cause | None", said: "set[object]") -> None:
    """Once, however many places have it."""
    from sassview.features.crash import cause_story

    if (
        cause is None
        or (key := (cause.id, cause.fix if cause.id == "missing-barrier" else cause.message)) in said
    ):
        return
    said.add(key)
    title, advice = cause_story.advice(cause)
    console.print_wrapped(cause_story.lead(cause))
    console.print_wrapped(advice, f"{title}: ")
    print("\n" * bool(cause.expression or cause.details), end="")
    for sign, line in zip((" ", "="), cause.expression, strict=False):
        print(f"  {sign} {line}")
    for line in cause.details:
        console.print_wrapped(line, "  ")
    print()


def _place(site: "Site") -> str:
    return site.demangled + ("" if site.address is None else f" +{site.address:#x}")


def _print_launch_and_thread(site: "Site", snapshot: "Snapshot | None") -> None:
    from sassview.binary.triple import index_text

    if site.launch:
        print(printable(f"  Launch: {site.launch.text}"))
    block, thread = (snapshot.block, snapshot.thread) if snapshot else (site.block, site.thread)
    if block and thread:
        print(f"\n  Thread {index_text(thread)} of block {index_text(block)}")


def _story(crash: "Crash", fault: "Fault", snapshot: "Snapshot | None") -> "Story":
    from sassview.features.crash import fault_story

    if fault.function and snapshot:
        return fault_story.of(fault.function.analyse(), snapshot, crash.mapped)
    return fault_story.Story(None, [], [])


def _print_fault(crash: "Crash", fault: "Fault", snapshot: "Snapshot | None") -> None:
    print(printable(f"{fault.kind}: {fault.extent}. {fault.meaning}".rstrip()))
    word = "in" if fault.address is None else "at" if fault.precise else "before"
    print(printable(f"  {word} {_place(fault)}  {fault.source.short if fault.source else ''}".rstrip()))
    if fault.text:
        print(printable(f"  {fault.text}"))
    _print_launch_and_thread(fault, snapshot)
    for line in fault.details:
        console.print_wrapped(line, "  ")
    if fault.function and snapshot:
        _print_thread(fault.function.analyse(), snapshot, _story(crash, fault, snapshot))
    print()


def _print_waiting(crash: "Crash", chosen: "tuple[Waiting, Snapshot | None]") -> None:
    from sassview.features.crash import hang_story

    console.print_wrapped(hang_story.headline(crash.waiting))
    print()
    console.print_table(
        ("threads", "source", "next instruction", "state", "at"),
        (
            (
                each.threads,
                each.source.short if each.source else "",
                each.text or "",
                hang_story.state(each),
                _place(each),
            )
            for each in crash.waiting[:_PLACES]
        ),
    )
    site, snapshot = chosen
    if site.function and snapshot:
        print("\nAt", printable(_place(site)))
        _print_launch_and_thread(site, snapshot)
        _print_thread(site.function.analyse(), snapshot, None)
    print()


def _cause_row(cause: "Cause | None", *explanation: str) -> dict[str, object]:
    from sassview.features.crash import cause_story

    return {"cause": cause and cause.to_dict(), "explanation": [*explanation, *cause_story.sentences(cause)]}


def _fault_row(crash: "Crash", fault: "Fault", wanted: "Wanted") -> dict[str, object]:
    snapshot = crash.snapshot(fault, *wanted)
    story = _story(crash, fault, snapshot)
    addresses = fault.function.listing.addresses if fault.function else ()
    return fault.to_dict(snapshot) | {
        "accessed": story.address,
        **_cause_row(
            crash.cause(fault, *wanted), *filter(None, [fault.meaning]), *fault.details, *story.sentences
        ),
        "chain": [
            {"address": addresses[row], "result": result, "origin": origin}
            for row, result, origin in story.chain
        ],
    }


def _print_json(crash: "Crash", wanted: "Wanted", problems: "list[Problem]") -> None:
    from sassview.features.crash import hang_story

    chosen, snapshot = crash.locate(*wanted) if crash.waiting else (None, None)
    console.print_json(
        {
            "faults": [_fault_row(crash, each, wanted) for each in crash.faults],
            "waiting": [
                each.to_dict(snapshot if each is chosen else crash.snapshot(each))
                | {"state": hang_story.state(each) or None}
                | _cause_row(crash.cause(each, wanted[0] if each is chosen else None))
                for each in crash.waiting
            ],
            "notes": crash.notes,
            "problems": list(map(asdict, problems)),
        }
    )


def _print(crash: "Crash", wanted: "Wanted") -> None:
    said = set[object]()
    if not any(wanted) and (found := crash.leading()):
        _print_cause(found[1], said)
    for fault in crash.faults[:_PLACES]:
        _print_cause(crash.cause(fault, *wanted), said)
        _print_fault(crash, fault, crash.snapshot(fault, *wanted))
    if crash.waiting:
        chosen = crash.locate(*wanted)
        _print_cause(crash.cause(chosen[0], wanted[0]) if any(wanted) else None, said)
        _print_waiting(crash, chosen)
    left = len(crash.faults[_PLACES:]) + len(crash.waiting[_PLACES:])
    more = [f"--json has {left:,} more places."] if left else []
    for note in (*more, *crash.notes) or ([] if crash.places else ["No fault can be read from it."]):
        console.print_wrapped(note)


def command(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="DUMP_OR_LOG",
            readable=False,
            help="A core dump, or the output of compute-sanitizer or cuda-gdb.",
        ),
    ],
    code: Annotated[Path | None, typer.Option(metavar="FILE", help="The binary that a log is about.")] = None,
    thread: Annotated[
        str | None, typer.Option(metavar="X,Y,Z", help="By default, one that is at fault.")
    ] = None,
    block: Annotated[str | None, typer.Option(metavar="X,Y,Z", help="That thread's block.")] = None,
    arch: choice.Arch = None,
    as_json: choice.Json = False,
) -> None:
    """Show where a kernel failed and why, or where it hangs."""
    from sassview.binary.triple import parse_index

    wanted = (
        None if block is None else parse_index(block, "block"),
        None if thread is None else parse_index(thread, "thread"),
    )
    with ExitStack() as opened:
        binary = opened.enter_context(choice.open_file(file, None, ""))
        crash = binary.crash_in(
            opened.enter_context(choice.open_file(code, arch, "")) if code else None, arch
        )
        if binary.log and any(wanted):
            raise SelectionError(
                "A log has no registers. Leave out --thread and --block, or give a core dump."
            )
        if any(wanted) and crash.faults and not any(each.thread for each in crash.places):
            raise SelectionError("The dump has no threads: they had exited. Leave out --thread and --block.")
        _ = crash.places  # reading them finds the parts that are damaged
        choice.report(binary.problems)
        if as_json:
            _print_json(crash, wanted, binary.problems)
        else:
            _print(crash, wanted)
