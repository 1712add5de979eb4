"""A seeded differential fuzzer: random programs must agree on ndarrays and on tensors.

    python -m tests.fuzz --seconds 60     # a fresh seed, which it prints
    python -m tests.fuzz --only 1:345     # prints and replays one case; keep the other options

A program is Python text, run a statement at a time on two sides. NumPy's side goes first, and
raises `Exempt` for what NumPy leaves to the CPU; that statement is then skipped on both. Each
program is replayed with other data, alignment, strides and scalars, to confuse the plan cache.
Half of the programs run as the body of a fused function.

    cases         draws a program and an engine from a name, and checks the one on the other
    statements    the kinds of statement, and how often each is written
    updates       more of them: writes that may wait, overlapping slices, normalisations
    calls         and more: gathers, searches, NaN-aware statistics, thin products, borders
    expressions   their operands: views, overlapping twins and scalars
    draft         a program being written, run on ndarrays as it grows
    vocabulary    what programs can call, once for each side
    references    NumPy's versions of lazytensor's own functions, and the exemptions
    sources       input arrays
    running       runs both sides, and shrinks a program that fails
    compare       says how two results differ
    engines       the only module that reaches behind the public API
"""
