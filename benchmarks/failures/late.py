"""The failures of tests/kernels/failures/late*: written blind, after the rules were finished."""

from benchmarks.failures.case import DUMPS, HANGS, LARGE, of

_FULL, _LIGHT = ("full", "memcheck"), ("light", "memcheck")

CASES = [
    *of("null-pointer", DUMPS, "dequantize torch_released"),
    *of("null-pointer", _FULL, "clip_gradients join_probe triton_norm"),
    *of("null-pointer", _LIGHT, "split_dot"),
    *of("index-overflow", LARGE, "crop_frames add_ridge rerank triton_project triton_states"),
    *of("bad-index", DUMPS, "face_areas kmeans triton_graph"),
    *of("bad-index", _FULL, "bag_backward emphasize triton_transpose"),
    *of("bad-index", _LIGHT, "bin_atoms torch_pool"),
    *of("bad-index", ("memcheck",), "advantages"),
    *of("misaligned-offset", DUMPS, "unpack_samples triton_windows"),
    *of("misaligned-offset", _FULL, "column_energy"),
    *of("misaligned-offset", _LIGHT, "moving_average"),
    *of("shared-too-small", DUMPS, "autocorrelate"),
    *of("shared-too-small", _FULL, "digit_counts"),
    *of("missing-barrier", ("racecheck",), "bitonic min_plus quantize_rows fir_filter"),
    *of("divergent-barrier", HANGS, "march_rays centre_rows"),
    *of("missing-arrival", HANGS, "residual_relu price_options"),
    *of("recursion", DUMPS, "mirrors"),
    *of("assertion", DUMPS, "cholesky triton_entropy"),
    *of("assertion", _FULL, "rotate_heads"),
    *of("assertion", _LIGHT, "torch_gather"),
    *of("assertion", ("full",), "torch_sampling"),
    *of(None, _FULL, "grade_colours"),
    *of(None, DUMPS, "sample_levels"),
    *of(None, ("racecheck",), "splat_depth"),
    *of(None, HANGS, "ising"),
    *of(None, ("hang",), "triton_locked"),
    *of(None, ("light_hang",), "find_bins"),
]
