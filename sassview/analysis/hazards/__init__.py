"""Watches a run for races, missing waits and fences, unset values and divergent barriers.

`shadow` keeps each unit's last writer and four readers, and `clocks` a vector clock for each warp, so a warp
counts as one thread once it has passed a barrier. `releases` is searched only for what the clocks leave
unordered. `unset` follows how each value would differ if unset memory held other bytes.
"""
