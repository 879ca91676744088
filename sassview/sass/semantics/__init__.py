"""What each instruction means: one table, whose entries give operands, effects and trees of values."""
