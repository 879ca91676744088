"""The failures of tests/kernels/failures/early*. The rules were made with these in sight."""

from benchmarks.failures.case import CRASH, HANGS, LARGE, of

CASES = [
    *of("null-pointer", CRASH, "add_bias fill sum_lists shade triton_list"),
    *of("index-overflow", LARGE, "first_column row_sums read_pages clear_planes triton_rows"),
    *of("bad-index", CRASH, "look_up embed scatter unchecked walk count_bins flip_tile on_stack"),
    *of("bad-index", CRASH, "triton_embed triton_unmasked torch_oversized"),
    *of("bad-index", ("memcheck",), "one_too_many"),
    *of("misaligned-offset", CRASH, "padded copy_rows copy_vectors triton_hinted"),
    *of("shared-too-small", CRASH, "reverse stage"),
    *of("missing-barrier", ("racecheck",), "overwrite halve unwaited"),
    *of("divergent-barrier", ("synccheck",), "half_barrier"),
    *of("divergent-barrier", HANGS, "barrier_or_shuffle two_barriers"),
    *of("missing-arrival", HANGS, "miscounted left_early too_few_bytes ring whole_grid"),
    *of("missing-arrival", (*HANGS, "synccheck"), "early_arrival"),
    *of("recursion", CRASH, "deep mutual"),
    *of("assertion", CRASH, "checked guarded triton_checked torch_embedding torch_indexing torch_loss"),
    *of(None, CRASH, "freed freed_table follow"),
    *of(None, ("racecheck",), "tally"),
    *of(None, HANGS, "never_equal await_host healthy busy_ring"),
]
