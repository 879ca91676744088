"""Inputs for the tests: binaries built from tests/kernels, and NVIDIA's own libraries."""
