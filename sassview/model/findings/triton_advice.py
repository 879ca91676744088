"""The advice for a Triton kernel, whose author chooses block sizes, warps and stages, and no instructions."""

from sassview.binary.triton import Triton
from sassview.model.findings.finding import Finding
from sassview.sass.numbers.lanes import WARP

_SMALLER = "Lower the block sizes, or raise num_warps from {warps}, so that each thread holds less."
_IN_FLIGHT = (
    "Raise num_stages from {stages}, also in tl.range for a loop with no tl.dot, or raise the block size."
)
_ADVICE = {
    "spill-in-loop": _SMALLER,
    "local-array-in-loop": _SMALLER,
    "occupancy-step": "Pass maxnreg, or lower the block sizes a little, and see whether it spills.",
    "small-grid": (
        "Lower the block sizes, so that the grid has more programs, or split the reduction among programs."
    ),
    "uncoalesced": (
        "Let the last axis of each block be the one whose stride is 1, and make it at least 32 wide. "
        "Where the compiler cannot see that, tell it with tl.multiple_of and tl.max_contiguous."
    ),
    "scalar-loads": (
        "Triton widens loads only if it knows pointers, sizes and strides to be multiples of 16. "
        "Pad them, or say so with tl.multiple_of. Each thread also needs 16 bytes: raise the block "
        "size, or lower num_warps from {warps}."
    ),
    "bank-conflict": (
        "Triton lays out shared memory itself. Try other block sizes or num_warps, and "
        "avoid tl.trans and changes of layout."
    ),
    "early-wait": _IN_FLIGHT,
    "exposed-latency": _IN_FLIGHT,
    "idle-tensor": (
        "Raise num_stages from {stages}, or use two warpgroups (num_warps=8) with a "
        "taller block, so that they take turns."
    ),
    "serialised-wgmma": (
        "Remove tl.device_print and tl.device_assert, and pass the accumulator straight to tl.dot."
    ),
    "atomic-contention": (
        "Reduce each block with tl.sum before tl.atomic_add, and raise the block "
        "size, so that fewer programs add."
    ),
    "cas-loop": "Use tl.atomic_add, tl.atomic_min or tl.atomic_max in place of a loop of tl.atomic_cas.",
    "divergence": (
        "Choose block sizes that divide the problem, and at least 32 elements for each of the {warps} warps."
    ),
    "stray-fp64": "Convert with .to(tl.float32) before computing, and pass no float64 tensor or constant.",
    "slow-division": "Use tl.fdiv for floats. For integers, divide in 32 bits, or by a tl.constexpr.",
    "register-banks": (
        "The compiler picks the registers. Other block sizes or another num_warps give it another choice."
    ),
    "dram-bound": (
        "No block size, num_warps or num_stages will help much. Use narrower types, or fuse "
        "it with the kernel before or after."
    ),
}


def reworded(finding: Finding, triton: Triton) -> Finding:
    if finding.id not in _ADVICE:
        return finding
    return finding._replace(
        advice=_ADVICE[finding.id].format(warps=triton.threads // WARP, stages=triton.stages or "what it is")
    )
