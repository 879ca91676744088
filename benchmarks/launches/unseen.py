"""Launches of kernels with one fault each, and of their twins, written without sight of the estimate."""

import numpy as np

from benchmarks.launches.cases import Case, M, Pair, f, h, mended, widened


def pairs() -> list[Pair]:
    frustum = np.linspace(-1, 1, 24, dtype=np.float32).tobytes()
    frame, double = 3840 * 2160, "float64"
    return [
        mended("uncoalesced", Case("sobel_edges", (240, 135), (16, 16), (f(frame), f(frame), 3840, 2160))),
        mended("uncoalesced", Case("lattice_collide", 16384, 256, (f(36 * M), f(36 * M), 1.2))),
        mended("uncoalesced", Case("thomas_sweep", 1024, 128, (*[f(12 * M)] * 4, 96))),
        mended(
            "uncoalesced",
            Case("banded_product", 2048, 512, (f(M, double), f(27 * M, double), f(M + 32, double), 27)),
        ),
        mended("uncoalesced", Case("price_paths", 2048, 128, (f(63 * M), 252))),
        mended("bank-conflict", Case("warp_distance", 8192, 32, (f(M // 4), f(M // 4), f(256), 8))),
        mended("bank-conflict", Case("blelloch", 16384, 512, (f(16 * M, "int32"), f(16 * M, "int32")))),
        mended("bank-conflict", Case("linear_layer", (32, 64), 256, (f(8 * M), f(2 * M), f(M), 512, 2048))),
        mended("bank-conflict", Case("decimate", 32768, 128, (f(4 * M), f(32 * M + 128), f(63), 63))),
        mended(
            "atomic-contention",
            Case("palette_sums", 528, 256, (f(256, "int32"), f(8 * M, "uint8"), 2 * M), 0, True),
        ),
        mended("atomic-contention", Case("image_loss", (64, 64), 256, (f(64), f(M), f(M)))),
        mended("atomic-contention", Case("line_fit", 264, 512, (f(5), f(64 * M), 32 * M))),
        widened(Case("momentum_step", 64, 256, (*[f(16 * M)] * 3, 4 * M))),
        widened(Case("bond_values", 40, 1024, (f(2 * M), f(2 * M), 2 * M, 60))),
        widened(Case("max_pool", 96, 128, (f(8 * M), f(32 * M), 16384, 512))),
        mended("local-array-in-loop", Case("bezier_points", 16384, 256, (f(4 * M), f(4 * M), f(131072), 8))),
        mended("local-array-in-loop", Case("moving_mean", 1024, 192, (f(45 * M), f(45 * M), 240))),
        mended(
            "spill-in-loop", Case("row_attention", 1024, 128, (f(4 * M), f(4 * M), f(8192), f(8192), 256))
        ),
        mended("spill-in-loop", Case("lorenz_ensemble", 4096, 64, (f(14 * M // 4, double), 100))),
        mended(
            "stray-fp64",
            Case("to_luma_chroma", frame // 256, 256, (f(4 * frame, "uint8"), f(4 * frame, "uint8"))),
        ),
        mended("stray-fp64", Case("lennard_jones", 2048, 128, (f(M), f(M + 2048), 512))),
        mended("divergence", Case("rate_models", 4096, 192, (f(M), f(M), 250))),
        mended("divergence", Case("substeps", 8192, 128, (f(4 * M), f(4 * M), 40))),
        mended(
            "divergent-constant",
            Case("four_bit_dot", 1024, 128, (f(M // 8), f(32 * M, "uint8"), f(512), 64), 0, True),
        ),
        mended(
            "divergent-constant", Case("quantise_blocks", (120, 270), (32, 8), (h(frame), f(frame), f(64)))
        ),
        mended(
            "cas-loop", Case("deposit_charge", 8192, 256, (f(M // 4 + 1, double), f(2 * M), M // 4), 0, True)
        ),
        mended("parameter-copy", Case("cull_spheres", 32768, 128, (f(4 * M, "uint8"), f(16 * M), frustum))),
        mended("generic-access", Case("match_pattern", 16384, 192, (f(3 * M), f(3 * M + 96), 96, 1))),
        mended("serialised-wgmma", Case("checked_projection", 264, 128, (f(3 * M), h(256 * 4096), 256))),
        mended("slow-division", Case("lehmer_draws", 2048, 256, (f(M // 2), 2147483647, 200))),
        mended("scalar-loads", Case("flatten_layers", 2048, 256, (f(2 * M), f(24 * M), 12))),
        mended("early-wait", Case("running_returns", 512, 64, (f(16 * M), f(16 * M), 512))),
    ]
