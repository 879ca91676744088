"""The launches of later_faults.cu."""

import numpy as np

from benchmarks.launches.cases import Case, M, Pair, f, flat, h, mended, squares, widened


def pairs() -> list[Pair]:
    layout = np.array([2, 4096, 4096, *[1] * 6, 1, 4160, *[0] * 5], np.int32).tobytes()
    terms = np.linspace(1, 2, 40, dtype=np.float32).tobytes()
    return [
        mended("uncoalesced", squares("row_major_gemm", 1024, (32, 32), (32, 32))),
        mended("uncoalesced", flat("channel_bias", 32 * M, 256, h(32 * M), h(128), 128, M // 4)),
        mended("uncoalesced", Case("heat", (2, 256, 256), 128, (*[f(16 * M, "float64")] * 2, 256))),
        mended("uncoalesced", flat("own_chunk", M, 256, f(32 * M, "int32"), f(32 * M, "int32"), 32)),
        mended("bank-conflict", Case("row_prefix", 4096, 128, (f(32 * M),))),
        mended(
            "bank-conflict", flat("small_matrices", M // 4, 128, f(M, "float64"), f(8 * M, "float64"), 300)
        ),
        mended("bank-conflict", Case("distances", 2048, 256, (f(M), f(M), 40))),
        mended("divergent-constant", flat("substitute", M, 256, f(M, "int32"), 64, by_data=True)),
        mended("divergent-constant", flat("depthwise", 8 * M, 256, f(8 * M), f(9 * M), f(576))),
        mended("cas-loop", flat("bucket_sums", 32768, 256, f(2048), f(32768))),
        mended(
            "atomic-contention",
            Case("squared_norm", 1056, 256, (f(1, "float64"), f(8 * M, "float64"), 8 * M)),
        ),
        mended(
            "atomic-contention",
            Case("class_counts", 528, 512, (f(16, "int32"), f(8 * M, "int32"), 8 * M), 0, True),
        ),
        mended("atomic-contention", Case("bias_gradient", 528, 512, (f(512), f(32 * M), 65536))),
        mended("parameter-copy", flat("series", 8 * M, 256, f(8 * M), terms, 12)),
        mended("parameter-copy", flat("strided_copy", 16 * M, 256, f(16 * M), f(17 * M), layout)),
        mended("generic-access", flat("staged_filter", 4 * M, 256, f(4 * M), f(5 * M), 128, shared=2064)),
        mended("serialised-wgmma", Case("wide_chain", 132, 128, (f(2 * M), 1000))),
        widened(Case("few_exponentials", 32, 512, (h(32 * M), 16 * M))),
        widened(Case("few_rows", 24, 256, (f(16896), f(16896 * 1024), 16896, 1024))),
        mended("spill-in-loop", Case("tight_tile", 1056, 256, (f(17 * M), f(M), 512))),
        mended("local-array-in-loop", flat("top_eight", M // 4, 128, f(2 * M), f(32 * M), 128)),
        mended("local-array-in-loop", flat("digit_counts", M // 2, 128, f(M, "int32"), 256)),
        mended("stray-fp64", flat("activation", 32 * M, 256, f(32 * M), by_data=True)),
        mended("stray-fp64", flat("spring", M, 128, f(M), 600)),
        mended("slow-division", flat("potential", M // 2, 256, f(M), f(2048), 1024)),
        mended("divergence", flat("two_materials", M, 256, f(M), 400)),
        mended("divergence", flat("rare_refinement", 2 * M, 256, f(2 * M, "int32"), 800)),
        mended("scalar-loads", Case("checksum", 1056, 256, (f(M, "int32"), f(256 * M, "uint8"), 256 * M))),
        mended("early-wait", flat("column_dots", 65536, 256, f(65536), f(32 * M), f(512), 512)),
    ]
