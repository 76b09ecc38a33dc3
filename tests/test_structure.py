"""The shape of the package, on which the independence of its witnesses rests."""

import ast
import sys

from support import ROOT

import fourops

MAY_IMPORT = {
    "models": set(),
    "encoders": {"models"},
    "search": {"models"},
    "frontend": {"models", "encoders", "search"},
    "proof": {"models", "search", "frontend"},
    "bulk": {"models", "frontend"},
    "display": {"models", "frontend", "proof", "bulk"},
    "api": {"models", "frontend", "proof", "bulk"},
}


def nodes(pattern):
    paths = list((ROOT / "fourops").glob(pattern))
    assert paths
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def imports(pattern):
    found = {node.module for node in nodes(pattern) if isinstance(node, ast.ImportFrom)}
    plain = (node for node in nodes(pattern) if isinstance(node, ast.Import))
    return found | {alias.name for node in plain for alias in node.names}


def test_imports_point_one_way():
    for package, allowed in MAY_IMPORT.items():
        ours = {name.split(".")[1] for name in imports(f"{package}/**/*.py") if "fourops" in name}
        assert ours - {package} <= allowed, package


def test_models_and_the_checker_need_only_the_standard_library():
    roots = {name.split(".")[0] for name in imports("models/*.py")}
    assert roots - {"fourops"} <= sys.stdlib_module_names
    assert {name.split(".")[0] for name in imports("proof/checker.py")} <= sys.stdlib_module_names


def test_nothing_is_executed():
    names = {node.id for node in nodes("**/*.py") if isinstance(node, ast.Name)}
    assert not names & {"eval", "exec", "compile"}


def test_every_public_name_loads():
    assert all(callable(getattr(fourops, name)) for name in fourops.__all__)
