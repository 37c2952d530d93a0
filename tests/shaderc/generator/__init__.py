"""Random shader programs with no undefined behaviour, and their right results.

Each piece of a program is made together with a Python function that does what it means, so the
results owe nothing to a compiler or a driver."""
