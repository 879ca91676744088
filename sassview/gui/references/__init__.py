"""The list of cross-references."""
