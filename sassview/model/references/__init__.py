"""What a function refers to, and what refers to it."""
