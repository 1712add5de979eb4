"""Runs other libraries' own tests through `lt.fuse`: real code, which checks its own results.

    python -m tests.other_suites                  # some of NumPy's, SciPy's and scikit-learn's
    python -m tests.other_suites scipy.signal     # any importable module or package of tests

Each suite runs plain, and then fused in stress mode. Only the tests that pass plain count.

    fused_tests   the pytest plugin that fuses each test
    running       runs a suite in a process of its own, and reads its outcomes
"""
