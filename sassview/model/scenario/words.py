"""A launch in words."""

from sassview.binary import names
from sassview.binary.triple import sizes_text
from sassview.model.scenario.launch import Device, Launch, Origin

# To follow a value in a sentence.
ORIGINS = {
    Origin.TYPED: "as given",
    Origin.PROFILE: "as in the profile",
    Origin.DUMP: "as in the dump",
    Origin.TRITON: "as in Triton's metadata",
    Origin.REQUIRED: "as the kernel requires",
    Origin.BOUNDS: "from the launch bounds",
    Origin.ASSUMED: "assumed",
}


def block(launch: Launch) -> str:
    threads = "thread" if launch.threads == 1 else "threads"
    return f"blocks of {sizes_text(launch.block.value)} {threads}"


def dynamic_shared(launch: Launch) -> str:
    size = launch.dynamic_shared.value
    return f"{f'{size:,} bytes of' if size else 'no'} dynamic shared memory"


def gpu(device: Device) -> str:
    return f"{device.name} ({device.architecture})" if device.product else device.name


def by_origin(parts: list[tuple[str, Origin]]) -> str:
    """As in "a and b, as given; c, assumed"."""
    groups = {origin: [text for text, each in parts if each is origin] for origin in Origin}
    return "; ".join(
        f"{' and '.join(filter(None, [', '.join(texts[:-1]), texts[-1]]))}, {ORIGINS[origin]}"
        for origin, texts in groups.items()
        if texts
    )


def whole(launch: Launch) -> str:
    """Every part that has a value, with its origin."""
    grid, cluster, device = launch.grid.value, launch.cluster.value, launch.gpu.value
    parts = [
        (grid and f"a grid of {sizes_text(grid)}", launch.grid.origin),
        (block(launch), launch.block.origin),
        (cluster and f"clusters of {sizes_text(cluster)}", launch.cluster.origin),
        (dynamic_shared(launch), launch.dynamic_shared.origin),
        (device and gpu(device), launch.gpu.origin),
        *((f"{each.name}={each.value}", each.origin) for each in launch.parameters),
    ]
    return names.printable(by_origin([(text, origin) for text, origin in parts if text]))
