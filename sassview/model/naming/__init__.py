"""The names of values, parameters, labels, loops and regions."""
