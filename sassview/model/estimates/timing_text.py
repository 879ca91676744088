"""A loop's estimate in words, with all that it assumes."""

from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.timing import estimate, machine, steps
from sassview.binary.triple import sizes_text
from sassview.graph.captions import count
from sassview.model.estimates import memory, simulation
from sassview.model.estimates.simulation import Simulated, WarpsFrom
from sassview.model.scenario import words
from sassview.model.scenario.launch import Origin
from sassview.model.study import Study
from sassview.sass.instruction import Flow


def amount(loop: Simulated) -> str:
    warps = loop.estimate.warps
    return f"≈{loop.cycles:,.0f} cycles an iteration with {count(warps, 'warp')} a scheduler"


def measurement(loop: Simulated) -> str | None:
    cycles = loop.measured_cycles
    return f"The profile's samples give about {cycles:,.0f} cycles." if cycles else None


def omission(loop: Simulated) -> str | None:
    """What makes the estimate only a lower bound."""
    parts = sorted(loop.lacking) + ["what it calls"] * loop.calls
    return f"It takes longer, by the time of {' and '.join(parts)}, which is not known." if parts else None


def notes(loop: Simulated) -> list[str]:
    """Sentences on the range, the tensor cores and more warps."""
    span, peak = loop.span, loop.estimate.tensor_peak
    open_points = {"the path": len(loop.named.loop.blocks) > 1, "where loads hit": loop.reads_global}
    by = " and by ".join(point for point, matters in open_points.items() if matters)
    slower = (
        " Only wgmma reaches it."
        if peak and loop.pipes.get("tensor", 0) > 1.2 * peak and "HMMA" in loop.opcodes
        else ""
    )
    said = [
        omission(loop),
        any(each.purpose is not Purpose.SPIN for each in loop.inner_loops)
        and "Each further iteration of an inner loop adds to that.",
        measurement(loop),
        span and f"Between {span[0]:,.0f} and {span[1]:,.0f} cycles, by {by}.",
        peak and f"The tensor cores run at about {peak:.0%} of their peak.{slower}",
        _more_warps(loop),
    ]
    return [each for each in said if isinstance(each, str)]


def limit(loop: Simulated) -> str:
    """In words, to follow "limited by"."""
    found, listing = loop.estimate, loop.analysis.listing
    if found.limited_by == estimate.WAIT and found.waits:
        row = found.waits[0].producers[0]
        place = line.short if (line := listing.own_line(row)) else listing.address_text(row)
        return f"waiting, most for the {listing.instructions[row].opcode} at {place}"
    phrases = {
        estimate.ISSUE: "the rate of issue",
        estimate.BANKS: "conflicts in the register banks",
        estimate.CHAIN: "chains of dependent instructions",
        estimate.WAIT: "waiting",
        steps.DISPATCH: "the dispatch port, which products share with all other arithmetic",
    }
    return (
        phrases.get(found.limited_by)
        or f"the {found.limited_by} pipe, which is {found.pipes[found.limited_by]:.0%} busy"
    )


def _more_warps(loop: Simulated) -> str:
    if loop.gain is None:
        return "A scheduler cannot hold twice these warps."
    fit = "" if loop.study.assumptions.warps else ", if the grid and the occupancy allow them"
    return (
        "More warps would gain nothing."
        if loop.gain < 0.03
        else f"Twice the warps would do {loop.gain:.0%} more work in the same time{fit}."
    )


def assumptions(loop: Simulated) -> list[str]:
    study, analysis, assumed, gpu = loop.study, loop.analysis, loop.study.assumptions, loop.gpu
    code = [analysis.listing.instructions[step.row] for step in loop.estimate.steps]
    inner = loop.inner_loops
    latency = (
        f"{gpu.latencies[1]} cycles, as when it hits in L2"
        if assumed.latency is None
        else f"{assumed.latency} cycles, as given"
    )
    spins = (
        (bool(loop.named.polls) and loop.named.purpose is not Purpose.RETRY)
        or any(each.purpose is Purpose.SPIN for each in inner)
        or any("TRYWAIT" in each.modifiers for each in code)
    )
    delay = f"after {assumed.spin} cycles, as given" if assumed.spin else "at once"
    path = "shortest" if assumed.shortest_path else "longest"
    rows = {step.row for step in loop.estimate.steps}
    costs = [each for each in memory.unless_provisional(study) if each.access.row in rows]
    unknown = sum(each.transactions is None for each in costs)
    branches = len(loop.named.loop.blocks) > 1
    missing = ", ".join(sorted(loop.lacking))
    block = words.by_origin([(words.block(study.launch), study.launch.block.origin)])
    said = {
        _warps(study, loop.named.row): True,
        f"Global memory answers in {latency}, at any bandwidth.": loop.reads_global,
        f"It takes the {path} path, avoids calls and slow paths, and does not diverge.": branches,
        f"Accesses are counted for {block}.": bool(costs),
        f"Those of unknown cost, here {unknown}, are taken to be ideal.": bool(unknown),
        "Atomics do not contend for an address.": any(
            each.opcode.startswith(("ATOMG", "RED")) and each.opcode != "REDUX" for each in code
        ),
        "Until they are counted, all accesses are taken to be ideal.": study.is_provisional,
        "No thread of such a block is found to enter this loop.": bool(costs)
        and not any(each.access.samples for each in costs),
        "Each inner loop runs once.": any(each.purpose is not Purpose.SPIN for each in inner),
        f"Each barrier or flag that it polls opens {delay}.": spins,
        "The warps of another role take no time from these, except at such barriers.": bool(analysis.roles),
        "What it calls is not counted.": any(each.flow is Flow.CALL for each in code),
        f"The table lacks {missing}, so only stall counts are counted there.": bool(missing),
        _card(loop, {each.mnemonic for each in code}): True,
        f"{gpu.name} is not calibrated: it has published figures, or sm_90's.": not gpu.calibrated,
    }
    return [sentence for sentence, applies in said.items() if sentence and applies]


def _warps(study: Study, row: int) -> str:
    launch, (warps, source) = study.launch, simulation.resident(study, row)
    needs = [
        (words.block(launch), launch.block.origin),
        (words.dynamic_shared(launch), launch.dynamic_shared.origin),
    ]
    role = ", less one warpgroup for the other role" if study.analysis.roles else ""
    if own := simulation.warps_in_role(study, row):
        role = f", as {own} of a block's warps have this role"
    start = f"{count(warps, 'warp')} on each scheduler"
    if source is WarpsFrom.GRID:
        grid, device = launch.grid.value, launch.gpu.value
        assert grid
        assert device
        sizes = [
            (f"a grid of {sizes_text(grid)}", launch.grid.origin),
            needs[0],
            (
                f"{device.sms} multiprocessors",
                launch.gpu.origin if device.product or device.recorded_sms else Origin.ASSUMED,
            ),
        ]
        return f"{start}{role}, from {words.by_origin(sizes)}."
    return {
        WarpsFrom.TYPED: f"{start}, as given.",
        WarpsFrom.ASSUMED: f"{start}, a usual number, since the occupancy of this code is unknown.",
        WarpsFrom.OCCUPANCY: f"{start}{role}, from the occupancy with {words.by_origin(needs)}.",
        WarpsFrom.NO_FIT: f"{start}, although no block fits a multiprocessor with {words.by_origin(needs)}.",
    }[source]


def _card(loop: Simulated, mnemonics: set[str]) -> str:
    """Names the card, where another of its architecture would run this loop at another rate."""
    gpu, setting = loop.gpu, loop.study.launch.gpu
    if gpu.product is None or (other := machine.other_card(gpu, mnemonics)) is None:
        return ""
    if setting.value and gpu.product == setting.value.product:
        return f"The rates are those of the {gpu.product.name}, {words.ORIGINS[setting.origin]}."
    return (
        f"The rates are those of the {gpu.product.name}. "
        f"Other sm_{gpu.sm} cards have others, such as the {other.name}: name yours as the GPU."
    )
