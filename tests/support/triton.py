"""Our own kernels, laid out as in Triton's cache."""

import json
from pathlib import Path


def cached(folder: Path, built: Path, suffix: str = ".cubin", **metadata: int) -> Path:
    """A copy of the file, with a JSON file beside it."""
    (folder / "KEY").mkdir(parents=True, exist_ok=True)
    path = folder / "KEY" / f"kernel{suffix}"
    path.write_bytes(built.read_bytes())
    path.with_suffix(".json").write_text(json.dumps({"num_ctas": 1, "num_stages": 3} | metadata))
    return path
