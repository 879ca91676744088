"""Runs a kernel on the CPU, from the meanings of its instructions."""
