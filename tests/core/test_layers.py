"""Imports run one way. Those inside functions count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Lowest first. A part may import only from earlier rows.
LAYERS = [
    "core.errors core.arrays",
    "core.orientation core.parallel",
    "core.projections core.formats core.worker",
    "core.layouts",
    "core.resample",
    "core.sphere_map",
    "core.detection core.lighting core.compare",
    "core.importing",
    "core.export",
    "core.environment core.shader core.library",
    "core.cli",
    "core.scene",
    "operators",
    "panels",
]
RANKS = {part: rank for rank, row in enumerate(LAYERS) for part in row.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("core", "operators", "panels")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_of(module):
    """Our own modules, and the top packages of all others."""
    package = FILES[module].relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) - node.level + 1]
            base = ".".join(filter(None, (*above, node.module)))
            names = (f"{base}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else base for name in names)


def part_of(module):
    return ".".join(module.split(".")[: 2 if module.startswith("core.") else 1])


@pytest.fixture(scope="module")
def graph():
    return {module: set(imports_of(module)) for module in FILES if module != "core"}


def test_each_part_imports_only_from_lower_layers(graph):
    assert {part_of(module) for module in graph} == RANKS.keys()
    upward = [
        (module, other)
        for module, imported in graph.items()
        for other in imported & FILES.keys()
        if part_of(other) != part_of(module) and RANKS[part_of(other)] >= RANKS[part_of(module)]
    ]
    assert not upward


def test_no_modules_import_each_other(graph):
    order = list(TopologicalSorter(graph).static_order())  # A cycle raises, with its members.
    assert order.index("core.sphere_map") < order.index("core.environment")


def test_one_module_starts_threads(graph):
    modules = {"threading", "_thread", "concurrent", "multiprocessing"}
    # The skybox's handlers may be called on a render's thread, and ask which one they are on.
    users = [name for name in graph if graph[name] & modules and ".skybox" not in name]
    assert users == ["core.parallel"]
