"""A cubin's DWARF, line tables and register map.

DWARF gives a variable its scope and a PTX register, and the register map gives that a SASS register or a
spill slot. The map can be stale around spills, so a name holds only until its place is written again.
"""
