"""The launches of probes.cu. A name's last part is the size that is varied."""

from benchmarks.launches.cases import Case

K, M, SMS = 1 << 10, 1 << 20, 132
ROOM = f"uint8[{2048 * M}]:0"
_SCATTERED = 2654435761  # odd, so that a stride of so many units visits each once
_WIDTHS = {"word": 4, "words": 4, "vector": 16, "vectors": 16, "doubles": 8}


def _sweep(
    kernel: str,
    span: int,
    trips: int,
    group: int = 32,
    stride: int | None = None,
    blocks: int = 8 * SMS,
    threads: int = 256,
    together: int = 0,
) -> Case:
    stride = group * _WIDTHS.get(kernel.partition("_")[2], 4) if stride is None else stride
    return Case(kernel, blocks, threads, (ROOM, span - 1, group, stride, trips, together))


def every() -> dict[str, Case]:
    found = {
        "empty": Case("nothing", 1, 32, (ROOM, 0)),
        "empty wave": Case("nothing", 8 * SMS, 256, (ROOM, 0)),
    }
    found["empty with shared"] = Case("nothing", SMS, 256, (ROOM, 0), 200 * K)
    for threads in (32, 128, 256, 512, 1024):
        found[f"blocks {threads}"] = Case("nothing", 1000 * SMS, threads, (ROOM, 0))
        found[f"blocks alone {threads}"] = Case("nothing", 1000 * SMS, threads, (ROOM, 0), 200 * K)
    for size in (512, 4096):
        found[f"code {size}"] = Case(f"straight{size}", SMS, 32, (ROOM, 0))
    for name, span in (("l2", M), ("dram", 2048 * M)):
        for trips in (1, 1000, 2000):
            found[f"chase {name} {trips}"] = Case("chase", SMS, 32, (ROOM, span - 1, 4224, trips))
    found["chase far 1000"] = Case("chase", SMS, 32, (ROOM, 2048 * M - 1, 128 * _SCATTERED, 1000))
    for kernel in ("read_vectors", "write_vectors", "copy_vectors"):
        for trips in (4, 8, 16, 32, 64, 240):
            found[f"dram {kernel} {trips}"] = _sweep(kernel, 1024 * M, trips)
    for kernel, trips in (
        ("read_word", 900),
        ("copy_word", 900),
        ("read_vector", 240),
        ("read_vectors", 240),
    ):
        for warps in (4, 8, 16, 32, 64):
            found[f"flight {kernel} {warps}"] = _sweep(
                kernel, 1024 * M, trips, 32, None, warps // 4 * SMS, 128
            )
    for kernel in ("read_word", "copy_word"):
        for threads in (128, 256, 1024):
            found[f"once {kernel} {threads}"] = _sweep(
                kernel, 1024 * M, 1, 32, None, 32 * M // threads, threads
            )
    for kernel in ("read_words", "write_words"):
        for group, stride in (
            (1, 32),
            (1, 64),
            (1, 128),
            (8, 64),
            (8, 128),
            (8, 256),
            (16, 128),
            (16, 256),
            (32, 256),
        ):
            trips = min(64, 2048 * M // stride * group // (2048 * SMS) // 8 * 8)
            found[f"dram {kernel} {group} of {stride}"] = _sweep(kernel, 2048 * M, trips, group, stride)
            found[f"l2 {kernel} {group} of {stride}"] = _sweep(kernel, 8 * M, 256, group, stride)
            found[f"port {kernel} {group} of {stride}"] = _sweep(kernel, 2 * M, 1024, group, stride, 8, 1024)
        for group in (1, 8, 16, 32):
            stride = max(32, 4 * group) * _SCATTERED
            found[f"dram {kernel} scattered {group}"] = _sweep(kernel, 2048 * M, 64, group, stride)
            found[f"l2 {kernel} scattered {group}"] = _sweep(kernel, 8 * M, 256, group, stride)
        for stride in (4096, 16384):
            found[f"l2 {kernel} columns {stride}"] = _sweep(kernel, 16 * M, 256, 1, stride + 32)
    for kernel in ("read_vectors", "write_vectors", "read_words", "write_words"):
        found[f"l2 {kernel}"] = _sweep(kernel, 8 * M, 1024)
        found[f"port {kernel}"] = _sweep(kernel, 2 * M, 1024, blocks=8, threads=1024)
    found["l2 together"] = _sweep("read_vectors", 4 * M, 1024, together=1)
    for blocks in (2, 8, SMS):
        found[f"l2 together {blocks}"] = _sweep(
            "read_vectors", 8 * M, 2048, blocks=blocks, threads=1024, together=1
        )
    found["l2 copy"] = _sweep("copy_vectors", 4 * M, 512)
    for warps in (8, 16, 32, 64):
        found[f"l2 flight {warps}"] = _sweep("read_vector", 8 * M, 1024, 32, None, warps // 4 * SMS, 128)
    for size in (16, 32, 64, 128):
        found[f"capacity {size}"] = _sweep("read_vectors", size * M, 512)
    for size in (64, 128, 192, 224, 256, 320, 384, 512):
        found[f"revisit {size}"] = Case("revisit", SMS, 1024, (ROOM, size * K, 32, 40, 0))
    for size in (128, 256, 512, 1024):
        found[f"revisit lines {size}"] = Case("revisit", SMS, 1024, (ROOM, size * K, 128, 100, 0))
    for kernel, width in (("words", 4), ("pairs", 8), ("vectors", 16)):
        strides = [
            (32, 0),
            (1, 0),
            (1, 2 * width),
            (1, 32),
            (1, 64),
            (1, 128),
            (1, 128 + width),
            (1, 160),
            (1, 256),
        ]
        for group, stride in (*strides, (2, 256), (4, 128 + 4 * width), (8, 256), (16, 1024)):
            own = ROOM, group, stride, 512
            found[f"l1 {kernel} {group} of {stride}"] = Case(f"nearby_{kernel}", SMS, 1024, own)
    for kernel in ("add_floats", "add_integers", "add_doubles", "fetch_adds"):
        width = _WIDTHS.get(kernel.partition("_")[2], 4)
        found[f"{kernel} one address"] = _sweep(kernel, 256, 4, 1, 0, SMS)
        found[f"{kernel} one lane"] = _sweep(kernel, 256, 64, 1, 0, 8 * SMS, 1)
        found[f"{kernel} one sector"] = _sweep(kernel, 32, 16, 1, width, SMS)
        found[f"{kernel} one line"] = _sweep(kernel, 128, 16, 1, width, SMS)
        for span in (K, 16 * K, 4 * M, 1024 * M):
            found[f"{kernel} coalesced {span}"] = _sweep(kernel, span, 16)
            found[f"{kernel} scattered {span}"] = _sweep(kernel, span, 8, 1, width * _SCATTERED)
    for blocks, threads, lanes in (
        (1, 256, 32),
        (8, 128, 32),
        (32, 256, 32),
        (128, 256, 32),
        (128, 256, 1),
        (512, 256, 1),
    ):
        found[f"swap {blocks * threads // 32} warps {lanes}"] = Case(
            "swap_until", blocks, threads, (ROOM, lanes)
        )
    for kernel in ("integers", "floats"):
        for sharing, stride in ((1, 1), (1, 8), (4, 1), (32, 1), (256, 1)):
            found[f"shared {kernel} {sharing} of {stride}"] = Case(
                f"shared_{kernel}", 4 * SMS, 256, (ROOM, sharing, stride, 128)
            )
    for words in (256, 8192):
        for distinct, stride in ((1, 1), (4, 1), (32, 1), (32, 17)):
            reads = ROOM, distinct, stride, words - 1, 256
            found[f"constant {words} {distinct} of {stride}"] = Case("constants", 4 * SMS, 256, reads)
    for words in (8, 24, 64, 512):
        for writes in (0, 1):
            found[f"stack {writes} {words}"] = Case(
                "on_stack", 8 * SMS, 256, (ROOM, words, 4096 // words, writes)
            )
        found[f"stack once {words}"] = Case("on_stack", 80 * SMS, 256, (ROOM, words, 1, 1))
    for name, span in (("l2", 8 * M), ("dram", 2048 * M)):
        for size, stages in ((1, 1), (16, 1), (16, 2), (16, 6)):
            ring = ROOM, span - 1, size * K, stages, 400
            found[f"ring {name} {size} {stages}"] = Case("ring", SMS, 1, ring, size * stages * K)
    for trips in (100, 2000, 20000):
        found[f"clock fma {trips}"] = Case("busy_fma", 2 * SMS, 256, (ROOM, trips))
        found[f"clock mma {trips}"] = Case("busy_mma", 2 * SMS, 256, (ROOM, trips))
        found[f"clock wgmma {trips}"] = Case("busy_wgmma", SMS, 256, (ROOM, trips // 4, 0))
    found["clock paused wgmma 500"] = Case("busy_wgmma", SMS, 128, (ROOM, 500, 500))
    return found
