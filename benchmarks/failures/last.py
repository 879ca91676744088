"""The failures of tests/kernels/failures/last*: written blind, to judge the rules once."""

from benchmarks.failures.case import DUMPS, HANGS, LARGE, of

_FULL, _LIGHT = ("full", "memcheck"), ("light", "memcheck")

CASES = [
    *of("null-pointer", DUMPS, "batched_gemv triton_scales"),
    *of("null-pointer", _FULL, "leapfrog"),
    *of("null-pointer", _LIGHT, "edge_angles"),
    *of("index-overflow", LARGE, "hamming_rows inlet_flow triton_last_tokens"),
    *of("bad-index", LARGE, "hashed_features"),
    *of("bad-index", DUMPS, "back_substitute triton_labels"),
    *of("bad-index", _FULL, "expand_frontier"),
    *of("bad-index", _LIGHT, "torch_volume"),
    *of("bad-index", ("memcheck",), "threshold_rows"),
    *of("misaligned-offset", DUMPS, "class_totals"),
    *of("misaligned-offset", _FULL, "triton_gates"),
    *of("misaligned-offset", _LIGHT, "concat_columns torch_packed"),
    *of("shared-too-small", DUMPS, "body_forces"),
    *of("shared-too-small", _FULL, "product_tiles"),
    *of("missing-barrier", ("racecheck",), "tone_curve standardize"),
    *of("divergent-barrier", HANGS, "path_length mix_heads"),
    *of("missing-arrival", HANGS, "chained_counts staged_scale"),
    *of("recursion", DUMPS, "label_components"),
    *of("assertion", DUMPS, "box_overlaps"),
    *of("assertion", _FULL, "triton_segments"),
    *of("assertion", ("light",), "torch_select"),
    *of(None, _FULL, "light_surfaces"),
    *of(None, HANGS, "swing"),
    *of(None, ("racecheck",), "collect_peaks"),
]
