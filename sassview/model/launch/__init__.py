"""The time of a whole launch: what it is counted from, how far that holds, and how it is put in words."""
