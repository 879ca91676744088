"""Estimates the cycles of a loop by simulating a warp scheduler.

The other three schedulers are taken to do the same. It models stall counts and yields, scoreboards, pipes and
their queues, two register banks with the reuse cache, barriers, asynchronous copies and wgmma groups.
"""
