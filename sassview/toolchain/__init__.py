"""Finds, chooses and runs NVIDIA's programs."""
