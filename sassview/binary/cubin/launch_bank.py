"""Names the words that the driver puts into constant bank 0, before a kernel's parameters."""

from sassview.binary import gpus
from sassview.binary.gpus import LaunchBank

DYNAMIC_SHARED = "dynamic shared size"
# The two words of the generic address at which each memory starts.
SHARED_WINDOW, LOCAL_WINDOW = ("shared window", "shared window+4"), ("local window", "local window+4")
# Their offsets, by that of the stack's top. From sm_90 the shared one is read from SR_SWINHI.
_WINDOWS = {0x28: {0x18: SHARED_WINDOW, 0x20: LOCAL_WINDOW}, 0x37C: {0x2F8: LOCAL_WINDOW}}


def _layout(sm: int) -> LaunchBank | None:
    """A number between two known GPUs has the earlier one's layout. A newer one may have any."""
    gpu, known = gpus.find(sm), gpus.known()
    if gpu is None and min(known) < sm < max(known):
        gpu = known[max(number for number in known if number < sm)]
    return gpu.launch_bank if gpu else None


def has_windows(sm: int) -> bool:
    """Whether `words` names all that generic addresses are made from."""
    layout = _layout(sm)
    return layout is not None and layout.stack_top in _WINDOWS


def words(sm: int) -> dict[int, str]:
    """The meaning of each 32-bit word that we know, by offset."""
    layout = _layout(sm)
    if layout is None:
        return {}
    found = {layout.stack_top: "stack top", layout.dynamic_shared: DYNAMIC_SHARED}
    if layout.descriptor is not None:
        found[layout.descriptor] = "memory descriptor"
    for offset, halves in _WINDOWS.get(layout.stack_top, {}).items():
        found[offset], found[offset + 4] = halves
    for index, axis in enumerate("xyz"):
        found[layout.block_dim + 4 * index] = f"blockDim.{axis}"
        found[layout.grid_dim + 4 * index] = f"gridDim.{axis}"
    return found
