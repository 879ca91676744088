"""Cross-references: what belongs with a row, a name or a function."""
