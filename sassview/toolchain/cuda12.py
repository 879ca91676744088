"""Downloads CUDA 12's nvdisasm and cuobjdump, which no wheel holds. Runs only when the user asks."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from sassview.errors import ToolError
from sassview.toolchain import process

_PACKAGES = ("cuda-nvdisasm 12.9.*", "cuda-cuobjdump 12.9.*")
_SECONDS = 900


def install(prefix: Path) -> None:
    """In a process of its own, so that it can be cancelled. `prefix` appears whole or not at all."""
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory() as scratch,  # the installer needs locks, which a home may lack
            tempfile.TemporaryDirectory(dir=prefix.parent, prefix="download-") as draft,
        ):
            result = process.run([sys.executable, "-P", "-m", __name__, scratch], seconds=_SECONDS)
            if result.status:
                raise ToolError(
                    f"CUDA 12's tools could not be fetched from conda-forge: {result.complaint}. "
                    "Check the network, or name the bin folder of a CUDA 12 toolkit in SASSVIEW_TOOLS."
                )
            shutil.move(Path(scratch, "prefix"), draft)
            shutil.rmtree(prefix, ignore_errors=True)
            Path(draft, "prefix").replace(prefix)
    except OSError as error:
        raise ToolError(f"Cannot write {prefix}: {error.strerror}. Check its permissions.") from error


async def _fetch(scratch: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=scratch / "index")
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], _PACKAGES, gateway=gateway, virtual_packages=system)
    # The two programs need nothing from the compiler runtimes that their packages ask for.
    wanted = [record for record in records if record.name.normalized in " ".join(_PACKAGES).split()]
    await rattler.install(wanted, scratch / "prefix", cache_dir=scratch / "packages", show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_fetch(Path(sys.argv[1])))
    except Exception as error:
        print("error:", *str(error).split(), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # rattler's threads can crash an interpreter that is shutting down
