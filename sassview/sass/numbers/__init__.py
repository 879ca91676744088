"""What each operation of a tree gives on NumPy arrays of bits, exactly as the GPU does."""
