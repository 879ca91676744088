"""Measures sassview beside the tools that it replaces. docs/performance.md has the method."""
