"""Writes resources/launch.toml from the recorded probes, and from nothing else.

python -m benchmarks.launches.calibrate
"""

import json
import math
import statistics
from typing import Any

from benchmarks.launches import probes
from benchmarks.launches.probes import SMS
from sassview.binary import products
from support.store import ROOT

FOLDER, TABLE = ROOT / "tests/recorded/launches", ROOT / "resources/launch.toml"
_HEAD = "# Written by benchmarks/launches/calibrate.py. analysis/launch/hardware.py explains the keys.\n"
_OWN_LATENCY = 70  # cycles of the kernel `nothing`, by its stall counts and its load of a constant
_CHASE_OVERHEAD = 9  # likewise, of a trip of `chase`
_L1_KIB = 248  # beside the least shared memory


def _norm(pairs: list[tuple[float, float, float]]) -> float:
    """The p for which the p-norm of the first two comes nearest to the third."""
    tried = (each / 20 for each in range(20, 200))
    return min(
        tried, key=lambda p: sum(math.log((a**p + b**p) ** (1 / p) / both) ** 2 for a, b, both in pairs)
    )


def _probes(gpu: str) -> dict[str, Any]:
    return {each["name"]: each for each in json.loads((FOLDER / gpu / "probes.json").read_text())}


def constants(gpu: str) -> dict[str, Any]:
    found, card, cases = _probes(gpu), products.choose(gpu)[1], probes.every()
    if not (card and card.dram_bytes_per_second and card.boost_mhz and card.l2_bytes):
        raise SystemExit(f"resources/products.toml lacks the clock, the bandwidth or L2 of {gpu}")
    mhz, l2_bytes = card.boost_mhz, card.l2_bytes
    peak = card.dram_bytes_per_second / mhz / 1e6  # bytes in a cycle

    def beyond(name: str, base: str = "chase dram 1") -> float:
        return float(found[name]["cycles"] - found[base]["cycles"])

    def lanes(name: str) -> int:
        return int(cases[name].grid * cases[name].block * cases[name].arguments[4])

    def rate(name: str, per_lane: float, base: str = "empty wave") -> float:
        return lanes(name) * per_lane / beyond(name, base)

    def dram(name: str) -> tuple[float, float]:
        return found[name]["dram_read"] / peak, found[name]["dram_written"] / peak

    def clock(name: str) -> float:
        return float(found[name]["cycles"] / found[name]["nanoseconds"] * 1000 / mhz)

    latency = beyond("chase dram 2000", "chase dram 1000") / 1000 - _CHASE_OVERHEAD
    reading = dram("dram read_vectors 240")[0] / beyond("dram read_vectors 240")
    writing = dram("dram write_vectors 240")[1] / beyond("dram write_vectors 240")
    read, written = dram("dram copy_vectors 240")
    turning = (beyond("dram copy_vectors 240") - read / reading - written / writing) / written

    def flights(*kernels: str) -> float:
        own = [(f"flight {each} 4", f"flight {each} {warps}") for each in kernels for warps in (16, 32, 64)]
        bounds = [r / reading + w / writing + turning * min(r, w) for r, w in (dram(name) for _, name in own)]
        return _norm(
            [(beyond(alone), bound, beyond(name)) for (alone, name), bound in zip(own, bounds, strict=True)]
        )

    def missed(name: str, size: float, asked: float) -> float:
        return min(1, max(0, (found[name]["dram_read"] - size) / (asked - size)))

    full, single = (
        1 / rate("l2 write_vectors", 1 / 8),
        1 / rate("l2 write_words 8 of 128", 1 / 8),
    )  # for a line
    few, many = (beyond(f"swap {warps} warps 32") / (32 * warps) for warps in (8, 1024))
    revisits = {
        size: (found[f"revisit {size}"]["l2_read"] / (size * 32 * SMS) - 1) / 39
        for size in (224, 256, 384, 512)
    }
    sizes = {size << 20: f"capacity {size}" for size in (16, 32, 64, 128)}
    slices = rate("add_integers scattered 4194304", 1)
    return {
        "start": found["empty"]["cycles"],
        "first_access": beyond("chase dram 1", "empty") - latency,
        "cold_code": beyond("code 4096", "code 512") / 3584 - 1,
        "block_start": beyond("blocks 256", "empty") / 1000,
        "next_block": beyond("blocks alone 256", "empty") / 1000 - _OWN_LATENCY,
        "dram_latency": latency,
        "dram_spread": math.log(beyond("flight read_vector 4") / 240 / beyond("flight read_word 4") * 900, 4),
        "bulk_latency": beyond("ring l2 1 1") / 400,
        "dram_reading": reading,
        "dram_writing": writing,
        "dram_turning": turning,
        "read_burst": peak / rate("dram read_words scattered 1", 1),
        "write_burst": peak / rate("dram write_words scattered 8", 1 / 8),
        "left_in_l2": statistics.mean(
            lanes(name) * 16 - found[name]["dram_written"]
            for name in ("dram write_vectors 32", "dram copy_vectors 32")
        )
        / l2_bytes,
        "reading_norm": flights("read_word", "read_vector", "read_vectors"),
        "copying_norm": flights("copy_word"),
        "l2_sector": SMS / rate("l2 read_vectors", 1 / 2),
        "l2_line": SMS / rate("l2 read_words 1 of 128", 1),
        "l2_missed_sector": SMS
        / rate("dram read_vectors 240", 1 / 2)
        * found["dram read_vectors 240"]["l2"]
        / 100,
        "l2_missed_line": SMS
        / rate("dram read_words 1 of 128", 1)
        * found["dram read_words 1 of 128"]["l2"]
        / 100,
        "l2_written_sector": SMS * (full - single) / 3,
        "l2_written_line": SMS * (4 * single - full) / 3,
        "l2_partial": rate("l2 write_words 8 of 128", 1 / 8) / rate("l2 write_words 1 of 128", 1),
        "port_sector": 8 / rate("port read_words 1 of 32", 1),
        "port_line": 8 / rate("port read_words 1 of 128", 1),
        "port_written_sector": 8 / rate("port write_vectors", 1 / 2),
        "l1_misses": [[size / _L1_KIB, min(1, max(0, each))] for size, each in revisits.items()],
        "l2_misses": [
            [size / l2_bytes, missed(name, size, lanes(name) * 16)] for size, name in sizes.items()
        ],
        "own_misses": [
            [size / l2_bytes, missed(name, size, found[name]["l2_read"] * 32)]
            for name, size in ((f"revisit {each}", (each << 10) * SMS) for each in (256, 320, 384, 512))
        ],
        "merged": [
            [int(name.split()[-1]), 1 - each["l2_read"] / (lanes(name) / 2)]
            for name, each in _probes("H100").items()  # the others were recorded without these
            if name.startswith("l2 together ")
        ],
        "atomic_slot": (slot := 1 / rate("add_integers one line", 1 / 8)),
        "atomic_slices": slices * slot / SMS,
        "integer_turn": 1 / rate("add_integers one address", 1),
        "float_turn": 1 / rate("add_floats one address", 1),
        "swap_round": few,
        "swap_rival": (many - few) / (32 * 1024 - 32 * 8),
        "tensor_clocks": [[0, clock("clock paused wgmma 500")], [1, clock("clock wgmma 2000")]],
    }


def _text(value: Any) -> str:
    return f"[{', '.join(map(_text, value))}]" if isinstance(value, list) else f"{float(f'{value:.3g}'):g}"


def table() -> str:
    gpus = sorted(each.parent.name for each in FOLDER.glob("*/probes.json"))
    rows = (
        (gpu, "".join(f"{key} = {_text(value)}\n" for key, value in constants(gpu).items())) for gpu in gpus
    )
    return _HEAD + "".join(f"\n[{gpu}]\n{text}" for gpu, text in rows)


if __name__ == "__main__":
    TABLE.write_text(table())
