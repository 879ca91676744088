"""Failures with a planted cause, recorded on a GPU, by which `sassview crash` is judged."""
