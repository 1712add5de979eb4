"""A seeded differential fuzzer of whole functions: `f(*args)` against `lt.fuse(f, order="K")`.

    python -m tests.fuzz_functions --seed 0 --count 1000
    python -m tests.fuzz_functions --seed 345 --count 1 --stress    # replays one function

Each function is grown a statement at a time on live NumPy values, so nearly every statement is
valid. It then runs plain and fused on fresh, equal arguments, and these are compared: the results
(bits, types, dtypes, strides), which of them share memory, the final contents of every buffer, the
exception and the warnings.

Sums that feed later steps are taken of small whole numbers, so that they are exact in any order.
Other sums are "loose": they are only returned, and compared within a tolerance.

    programs      draws a function from a seed, and gives its source
    arguments     its arguments and globals: strided, overlapping, unaligned, read-only
    statements    the kinds of statement, how often each is written, and blocks of them
    values        the statements that give a new value
    writes        those that write to an array
    building      those that make an array and build it up, or work on selections
    rare_calls    those with rarer arguments, and scalars at the edges of their types
    effects       those that rebind, loop, raise or log
    expressions   elementwise expressions
    operands      variables, views, masks, indices and numbers
    draft         a function being written, run on ndarrays as it grows
    vocabulary    what functions can call, their data included
    running       runs a function, plain or fused
    compare       says how the two runs differ
    shrinking     cuts down a function that mismatches
"""
