"""Imports run one way, including those inside functions and those for type checking."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SUB_PACKAGES = ("afterglow", "redshift", "population")
#: A module may import from its own layer and from those before it.
LAYERS = {
    "afterglow": [
        ["compiled"],
        ["data", "models"],
        ["inference", "photoz"],
        ["results"],
        ["studies"],
    ],
    "population": [["sample"], ["estimators"], ["results"]],
}


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imported(path, modules):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.relative_to(ROOT).parts[: -node.level] if node.level else ()
            module = ".".join([*package, *filter(None, [node.module])])
            for alias in node.names:
                yield whole if (whole := f"{module}.{alias.name}") in modules else module


@pytest.fixture(scope="module")
def graph():
    paths = {name_of(path): path for path in (ROOT / "grbstat").rglob("*.py")}
    return {name: set(imported(path, paths)) & set(paths) - {name} for name, path in paths.items()}


def test_there_is_no_cycle(graph):
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph)
    looped = graph | {"grbstat.afterglow.results.report": {"grbstat.afterglow.results.fit"}}
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(looped).prepare()


def test_no_module_imports_from_a_later_layer_or_another_sub_package(graph):
    def is_wrong(source, target):
        (_, own, folder, *_), (_, other, wanted, *_) = (
            f"{n}..".split(".") for n in (source, target)
        )
        if own != other:
            return other in (*SUB_PACKAGES, "cli") and own not in (
                "cli",
                "__main__",
                "installation",
            )
        rank = {name: i for i, names in enumerate(LAYERS.get(own, [])) for name in names}
        return folder in rank and rank.get(wanted, -1) > rank[folder]

    assert is_wrong("grbstat.afterglow.models.jet", "grbstat.afterglow.results.fit")
    assert is_wrong("grbstat.redshift.model", "grbstat.population")
    assert [(a, b) for a, targets in graph.items() for b in targets if is_wrong(a, b)] == []
