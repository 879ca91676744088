"""Why one block of an interrupted run cannot go on, if it cannot."""

from sassview.analysis.crash.cause import Cause, Kind
from sassview.model.causes import replay, spelling, stuck_barriers, stuck_flags, stuck_mbarriers
from sassview.model.causes.evidence import Standstill
from sassview.model.causes.stalled import Stalled, sentence, threads_text
from sassview.model.causes.waits import Held

_AGAIN = "Stop it again later, and see whether these numbers have moved."


def _runs(block: Stalled) -> Cause:
    """A loop that never ends looks like a slow one."""
    scene, group = block.scene, block.held(None)[0]
    test, verb = stuck_flags.stays(scene, group.row), "run" + "s" * (len(group.threads) == 1)
    where = (
        f"in a loop that goes on while {spelling.text(test, 60)}" if test else f"at {scene.place(group.row)}"
    )
    message = sentence(f"{threads_text(group.threads)} of {block.name} still {verb}, {where}")
    details = [
        block.rest(group),
        *(stuck_barriers.told(block, each) for each in stuck_barriers.meetings(block)),
    ]
    return scene.cause(
        None, message, _AGAIN, (group.row,), details, spelling.lines(test, group.reading) if test else ()
    )


def _in_cluster(block: Stalled) -> Cause:
    scene, group = block.scene, block.held(Held.CLUSTER)[0]
    lead = (
        f"{threads_text(group.threads)} of {block.name} wait at the "
        f"cluster's barrier at {scene.place(group.row)}"
    )
    if block.do_all_blocks_wait and len(every := list(scene.deadlocks())) == replay.FILLS:
        found = every[0]
        details = [f"A replay of the cluster hangs too. {found.message}", block.rest(group)]
        return scene.cause(
            Kind.MISSING_ARRIVAL,
            sentence(f"{lead}, to which others never come"),
            found.fix,
            (group.row,),
            details,
        )
    return scene.cause(
        None, sentence(lead), "Look at the other blocks of its cluster.", (group.row,), [block.rest(group)]
    )


def cause(scene: Standstill) -> Cause | None:
    block = Stalled(scene)
    if not block.groups:
        return None
    if block.held(None):
        return _runs(block)
    if polling := block.held(Held.FLAG):
        found = stuck_flags.find(block, polling[0])
    elif block.held(Held.MBARRIER):
        found = stuck_mbarriers.find(block)
    else:
        found = _in_cluster(block) if block.held(Held.CLUSTER) else stuck_barriers.find(block)
    message = f"Some threads of {block.name} are about to go on, so it does not hang here."
    return found or scene.cause(None, message, _AGAIN, details=[block.rest()])
