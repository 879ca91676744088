"""Facts about a function that are worth a second look."""
