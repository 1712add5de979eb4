"""The executor, and all that may have to run a pass: evaluating, recording and writing."""
