"""A pytest plugin: a skip in tests/interop, or for want of a library anywhere, is a failure."""

import pytest


def _forbid_skip(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[-1]
        if report.nodeid.startswith("tests/interop") or "could not import" in reason:
            report.outcome = "failed"
            report.longrepr = f"CI may not skip this test. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))
