"""A pytest plugin that runs the body of every test function through `lt.fuse`.

It is copied to where a suite runs, so it imports nothing from `tests`.
"""

import functools
import inspect

import pytest

import lazytensor as lt


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    plain = pyfuncitem.obj
    if not inspect.iscoroutinefunction(plain):
        pyfuncitem.obj = lt.fuse(functools.partial(plain))
    try:
        return (yield)
    finally:
        pyfuncitem.obj = plain
