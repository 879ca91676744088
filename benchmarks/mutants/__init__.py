"""How many deliberate errors the tests catch."""
