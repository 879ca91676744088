"""Counts the work of a whole launch from a sample of its blocks, and estimates its time."""
