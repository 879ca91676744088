"""The failures of tests/kernels/failures/middle*: larger kernels, written without sight of the rules."""

from benchmarks.failures.case import CRASH, DUMPS, HANGS, LARGE, of

CASES = [
    *of("null-pointer", CRASH, "lora_shrink layer_norm"),
    *of("null-pointer", ("full", "memcheck"), "triton_experts"),
    *of("index-overflow", LARGE, "paged_scores probe_laplacian strided_gemm triton_logits"),
    *of("bad-index", CRASH, "spmv append_keys triton_decode"),
    *of("bad-index", ("memcheck",), "blur torch_sparse"),
    *of("misaligned-offset", CRASH, "silu_gate"),
    *of("misaligned-offset", ("full", "memcheck"), "group_means triton_ragged"),
    *of("shared-too-small", CRASH, "cached_softmax"),
    *of("shared-too-small", ("full", "memcheck"), "tiled_attention"),
    *of("missing-barrier", ("racecheck",), "heat_steps prefetched_gemv compact"),
    *of("divergent-barrier", HANGS, "total_variation"),
    *of("divergent-barrier", ("hang", "synccheck"), "potentials"),
    *of("missing-arrival", HANGS, "ragged_tile skipped_tile jacobi"),
    *of("recursion", CRASH, "sort_segments"),
    *of("assertion", DUMPS, "route_tokens"),
    *of("assertion", ("full",), "triton_penalty"),
    *of("assertion", ("light",), "torch_scatter"),
    *of("assertion", ("memcheck",), "torch_bce"),
    *of(None, ("full", "memcheck"), "dense_layer adam_step"),
    *of(None, ("racecheck",), "deposit_charge"),
    *of(None, ("hang",), "hash_insert"),
    *of(None, HANGS, "long_stream"),
]
