"""Unpacks PTX with cuobjdump. Cubins do without, since it refuses some that nvdisasm reads."""

import re
import tempfile
from pathlib import Path

from sassview.errors import ToolError
from sassview.toolchain import locate, process


def unpack_ptx(fatbin: bytes, destination: Path) -> None:
    """Writes the only entry of `fatbin` to `destination`.

    The first cuobjdump is not always enough: each release refuses some architectures.
    """
    complaint = ""
    for tool in locate.candidates("cuobjdump"):
        if tool.fault:
            continue
        with tempfile.TemporaryDirectory(dir=destination.parent) as name:
            scratch = Path(name)
            (scratch / "entry.fatbin").write_bytes(fatbin)
            result = process.run([tool.path, "-xptx", "all", "entry.fatbin"], scratch)
            written = [path for path in scratch.iterdir() if path.name != "entry.fatbin"]
            if result.status == 0 and len(written) == 1:
                written[0].replace(destination)
                return
            complaint = complaint or f"cuobjdump {tool.release} failed: {result.complaint}"
            if not re.search(r"arch|sm_\d|SM\d|compress|version", result.errors, re.IGNORECASE):
                break
    if not complaint:
        locate.find("cuobjdump")
    raise ToolError(f"{complaint}. The file may be damaged; if it is not, run `sassview doctor`.")
