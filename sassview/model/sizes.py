"""The sizes of function, in instructions, from which work is done in another way."""

LARGE = 12_000  # the window has a worker process count its accesses
GIANT = 35_000  # that takes so long that a provisional summary comes first, and a worker opens the function
