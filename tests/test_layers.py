"""Imports and cimports point one way. Those made only for the type checker do not count."""

import ast
import graphlib
import importlib.util
import re
from pathlib import Path

import pytest

import lazytensor

PACKAGE = Path(lazytensor.__file__).parent
EXT = Path(__file__).parents[1] / "_ext"  # Its folders become the packages of `_native`.
# A part of the package may import itself, and the parts on later lines.
LAYERS = """
    __main__
    __init__
    _aliases fft lib linalg
    _api _interop
    _fuse
    _tensor
    _inspect _numpy _system
    _native.front
    _native.eager
    _native.record
    _native.run
    _native.plan
    _native
    _native.runtime
    _native.graph
    _native.kernels _native.system _hints _version
"""
DEPTHS = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}
CYTHON_IMPORT = re.compile(r"^ *((?:from \S+ )?)c?import (\([^)]*\)|.*)", re.MULTILINE)

pytestmark = pytest.mark.skipif(not EXT.exists(), reason="needs the Cython sources")


def sources():
    """Each file, with the name of its module. A .pxd shares that of its .pyx."""
    for root, prefix, pattern in [
        (PACKAGE, "lazytensor", "*.py"),
        (EXT, "lazytensor._native", "*.p[xy][dx]"),
    ]:
        for path in root.rglob(pattern):
            name = ".".join([prefix, *path.relative_to(root).with_suffix("").parts])
            yield path, name.removesuffix(".__init__")


def parse(path):
    text = path.read_text()
    if path.suffix != ".py":
        text = re.sub(r'(?s)""".*?"""', "", text)
        text = "\n".join(f"{start}import {names}" for start, names in CYTHON_IMPORT.findall(text))
    return ast.parse(text)


def names_imported(node, package):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from names_imported(child, package)


@pytest.fixture(scope="module")
def graph():
    imports = {module: set() for _, module in sources()}
    for path, module in sources():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        imports[module] |= {
            name if name in imports else name.rpartition(".")[0] or name
            for name in names_imported(parse(path), package)
            if name.partition(".")[0] == "lazytensor"
        } - {module}
    return imports


def part_of(module):
    names = module.split(".")[1:] or ["__init__"]
    return ".".join(names[: 2 if names[0] == "_native" else 1])


def test_every_kind_of_import_is_seen(graph):
    assert set(map(part_of, graph)) == set(DEPTHS)
    assert set().union(*graph.values()) <= set(graph)
    for module, other in [
        ("_native.plan.fuse", "_native.graph.nodes"),
        ("_native.plan.partition", "_native.plan.fuse"),
        ("_native.run.evaluate", "_native.plan.describe"),
        ("_native.front.dispatch", "_native.eager.arrays"),
        ("_numpy.folds", "_native.record.recording"),
        ("_system.out_of_core", "_native.run.writes"),
    ]:
        assert f"lazytensor.{other}" in graph[f"lazytensor.{module}"]


def test_no_import_points_back(graph):
    backward = [
        (module, other)
        for module, imported in graph.items()
        for other in imported
        if part_of(other) != part_of(module) and DEPTHS[part_of(other)] <= DEPTHS[part_of(module)]
    ]
    assert backward == []


def test_compiled_code_imports_none_of_the_packages_python(graph):
    compiled = {module for path, module in sources() if path.suffix != ".py"}
    imported = {other for module in compiled for other in graph[module]}
    assert {other for other in imported if not part_of(other).startswith("_native")} == set()


def test_no_modules_import_one_another_in_a_circle(graph):
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_no_cython_file_shares_a_namespace_by_include():
    including = [path for path, _ in sources() if re.search(r"(?m)^include ", path.read_text())]
    assert including == []
