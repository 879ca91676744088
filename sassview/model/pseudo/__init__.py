"""Pseudo-code: folded expressions as text in the manner of CUDA C++."""
