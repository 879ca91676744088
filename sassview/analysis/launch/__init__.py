"""Counts the work of a whole launch from a sample of its blocks, and estimates its time.

Only the instructions that decide addresses and branches are run, and loops with constant steps are skipped
ahead. The distances between uses of a sector give the traffic of L2 and DRAM. The loop simulator times a full
wave and the tail, and that is joined with the times of the memory units and of contended atomics.
"""
