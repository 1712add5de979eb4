"""Imports point one way. Those made only for the type checker do not count."""

import ast
import graphlib
from pathlib import Path

import lazytensor

PACKAGE = Path(lazytensor.__file__).parent
# A part of the package may import itself, and the parts on later lines.
LAYERS = """
    __init__
    fft lib linalg
    _api _images _layouts _neighbours
    _tensor
    _record
    _run _settings
    _plan
    _graph
    _native _version
"""
DEPTHS = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def name_of(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def names_imported(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "a relative import would escape this check"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from names_imported(child)


def import_graph():
    paths = {name_of(path): path for path in PACKAGE.rglob("*.py")}
    known = paths.keys() | {name_of(path) for path in PACKAGE.rglob("*.pyi")}
    return {
        module: {
            name if name in known else name.rpartition(".")[0] or name
            for name in names_imported(ast.parse(path.read_text()))
            if name.partition(".")[0] == "lazytensor"
        }
        for module, path in paths.items()
    }


def part_of(module):
    return f"{module}.__init__".split(".")[1]


def test_no_import_points_back():
    graph = import_graph()
    assert set(map(part_of, graph)) == set(DEPTHS)
    backward = [
        (module, other)
        for module, imported in graph.items()
        for other in imported
        if part_of(other) != part_of(module) and DEPTHS[part_of(other)] <= DEPTHS[part_of(module)]
    ]
    assert backward == []


def test_no_modules_import_one_another_in_a_circle():
    graph = import_graph()
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)
