"""Calibrates and judges the estimate of a launch's time. docs/accuracy.md has the method."""
