"""The executor, and all that runs a pass: evaluating and writing."""
