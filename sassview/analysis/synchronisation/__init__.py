"""Which warps run which code, and what releases each of their waits.

A number of stages that is not in the code is inferred from how the mbarriers are initialised.
"""
