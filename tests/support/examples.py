"""Rebuild the bundled example: `make examples`."""

import re
import tempfile
from pathlib import Path

from support.nvidia import tool
from support.store import ROOT, run

SOURCE = ROOT / "resources" / "examples" / "softmax.cu"
ARCHITECTURES = (80, 90, 120)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        images = []
        for sm in ARCHITECTURES:
            ptx, cubin = folder / "softmax.ptx", f"softmax.sm_{sm}.cubin"
            flags = ("-lineinfo", f"-arch=sm_{sm}")
            # The seed keeps internal symbol names the same from one build to the next.
            run(tool("nvcc"), "-ptx", *flags, "-frandom-seed=1", SOURCE.name, "-o", ptx, cwd=SOURCE.parent)
            # nvcc records absolute paths and cannot remap them, so cut them down to names in the PTX.
            ptx.write_bytes(re.sub(rb'(\.file\s+\d+\s+")[^"]*/', rb"\1", ptx.read_bytes()))
            run(tool("ptxas"), *flags, ptx.name, "-o", cubin, cwd=folder)
            images.append(f"--image3=kind=elf,sm={sm},file={cubin}")
        output = SOURCE.with_suffix(".fatbin")
        run(tool("fatbinary"), "-64", "--compress-all", f"--create={output}", *images, cwd=folder)
    print(f"Wrote {output.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
