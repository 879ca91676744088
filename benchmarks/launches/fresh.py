"""More launches of kernels with one fault each, and of their twins, written without sight of the estimate."""

import numpy as np

from benchmarks.launches.cases import Case, M, Pair, f, mended, widened


def _terms() -> np.ndarray:
    return np.random.RandomState(7).choice([36, 60, 120, 180, 360], M // 2).astype(np.int32)


def _longest_first() -> np.ndarray:
    return np.argsort(-_terms(), kind="stable").astype(np.int32)


def pairs() -> list[Pair]:
    calibration = np.linspace(-1, 1, 32, dtype=np.float32).tobytes()
    frame, whole, byte = 3840 * 2160, "int32", "uint8"
    return [
        mended(
            "uncoalesced",
            Case("batch_norm_apply", (2048, 8), (32, 8), (f(16 * M), f(16 * M), f(256), f(256), 65536)),
        ),
        mended("uncoalesced", Case("order_revenue", 32768, 256, (f(8 * M), f(96 * M), 0.7))),
        mended("uncoalesced", Case("cosine_scores", 1024, 256, (f(M // 4), f(96 * M), f(384), 384))),
        mended("uncoalesced", Case("acoustic_step", (8, 64, 128), (32, 4, 2), (*[f(16 * M)] * 4, 256))),
        mended("uncoalesced", Case("naive_bayes", 4096, 128, (f(M // 2), f(50 * M), f(300), 100))),
        mended("bank-conflict", Case("american_puts", 2048, 128, (f(M // 4), f(M // 4), 47))),
        mended("bank-conflict", Case("batched_cholesky", 4096, 128, (f(16 * M), f(16 * M), 32))),
        mended("bank-conflict", Case("chamfer_tiles", (64, 64), 64, (f(16 * M), f(16 * M), 4096))),
        mended("bank-conflict", Case("walsh_spectrum", 8192, 256, (f(16 * M), f(16 * M)))),
        mended("atomic-contention", Case("kinetic_energy", 4096, 256, (f(1, "float64"), f(4 * M)))),
        mended(
            "atomic-contention",
            Case(
                "hourly_traffic", 1056, 256, (f(24, whole), f(4 * M, whole), f(4 * M, byte), 4 * M), 0, True
            ),
        ),
        mended(
            "atomic-contention", Case("norm_weight_slope", 528, (64, 4), (f(64), f(8 * M), f(8 * M), 131072))
        ),
        widened(Case("tone_map", 32, 512, (f(4 * frame, byte), f(4 * frame), frame, 1.5))),
        widened(Case("kernel_density", 60, 256, (f(M // 2), f(M // 2), f(512), M // 2, 512))),
        widened(Case("row_entropy", 128, 128, (f(32768), f(32768 * 1000), 32768, 1000))),
        mended("local-array-in-loop", Case("biquad_cascade", 2048, 128, (f(32 * M), f(32 * M), 128, 8))),
        mended(
            "local-array-in-loop",
            Case("orientation_bins", 2048, 256, (f(9 * M // 2), f(32 * M), f(32 * M), 64), 0, True),
        ),
        mended(
            "spill-in-loop",
            Case("shortest_hops", (32, 32), 256, (f(16 * M), f(M // 2), f(M // 2), 4096, 128)),
        ),
        mended("stray-fp64", Case("spiking_neurons", 4096, 256, (f(M), f(M), 400))),
        mended("stray-fp64", Case("dew_points", 65536, 256, (*[f(16 * M)] * 3,))),
        mended("divergence", Case("voice_power", 8192, 96, (f(M), f(M), 512))),
        mended(
            "divergence",
            Case("loan_losses", 4096, 128, (f(M // 2), f(M // 2), _terms, _longest_first), 0, True),
        ),
        mended(
            "divergent-constant",
            Case("packet_crc", 1024, 256, (f(M // 4, whole), f(8 * M, whole), 32), 0, True),
        ),
        mended("cas-loop", Case("depth_splat", 16384, 256, (f(M), f(16 * M), 1024), 0, True)),
        mended("parameter-copy", Case("sensor_readings", 32768, 256, (f(8 * M), f(8 * M), calibration))),
        mended("generic-access", Case("fence_margins", 8192, 256, (f(2 * M), f(4 * M), f(640), 160))),
        mended("slow-division", Case("chi_square", 2048, 128, (f(M // 4), f(4 * M), f(1600), 100))),
        mended(
            "scalar-loads",
            Case("frame_change", 16384, 256, (f(4 * M, whole), f(64 * M, byte), f(64 * M, byte))),
        ),
        mended("early-wait", Case("composite_rays", 512, 128, (f(65536), f(32 * M), 512))),
        mended("exposed-latency", Case("goertzel_bank", 512, 64, (f(32768), f(16 * M), 512))),
    ]
