"""The shape of the package, on which the independence of its witnesses rests."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT

import fourops

# A package may import only those after it.
LAYERS = [
    *("cli", "commands", "web", "rewards", "api", "display", "apps"),
    *("proof", "frontend", "backends", "encoders", "search"),
    *("options", "notation", "runtime", "models"),
]
APPS = ["data", "play", "grading"]


def sources(pattern):
    paths = list((ROOT / "fourops").glob(pattern))
    assert paths
    return [(path.parent.relative_to(ROOT).parts, path.read_text("utf-8")) for path in paths]


def imported_by(package, source):
    """Full names, however the import is spelled."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(package))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports(pattern):
    return {name for package, source in sources(pattern) for name in imported_by(package, source)}


def cython_imports():
    texts = (source for _, source in sources("search/kernels/*.p[xy][dx]"))
    return set(re.findall(r"^ *(?:from|c?import) ([\w.]+)", "\n".join(texts), re.M))


@pytest.mark.parametrize(
    "line",
    [
        "import fourops.encoders.clauses",
        "from fourops import encoders",
        "from ..encoders import cnf",
        "from .. import encoders",
    ],
)
def test_every_spelling_of_an_import_is_seen(line):
    (name,) = imported_by(("fourops", "search"), line)
    assert name.startswith("fourops.encoders")


def packages_imported_by(package):
    pattern = f"{package}/**/*.py" if (ROOT / "fourops" / package).is_dir() else f"{package}.py"
    ours = {name.split(".")[1] for name in imports(pattern) if name.startswith("fourops.")}
    return ours - {package, "__version__"}


def test_imports_point_one_way():
    present = {path.stem for path in (ROOT / "fourops").iterdir()} - {"py"}
    for package in (name for name in present if not name.startswith("__")):
        assert packages_imported_by(package) <= set(LAYERS[LAYERS.index(package) :]), package


def test_the_applications_import_each_other_one_way():
    for at, app in enumerate(APPS):
        names = (name for name in imports(f"apps/{app}/*.py") if name.startswith("fourops.apps."))
        assert app in (used := {name.split(".")[2] for name in names})
        assert used <= set(APPS[at:])


def test_no_modules_import_each_other_in_a_circle():
    paths = [path.relative_to(ROOT) for path in ROOT.glob("fourops/*/**/*.py")]
    modules = {
        ".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in paths
    }
    graph = {}
    for module, path in modules.items():
        names = imported_by(path.parent.parts, (ROOT / path).read_text("utf-8"))
        graph[module] = {name if name in modules else name.rpartition(".")[0] for name in names}
    assert "fourops.models.rules" in graph["fourops.models.puzzle"]
    TopologicalSorter(graph).prepare()  # It raises at a circle, and names it.


def test_the_encoders_never_import_search():
    assert "search" not in packages_imported_by("encoders")


def test_the_kernels_import_only_what_search_may():
    names = cython_imports()
    assert not [name for name in names if name.startswith(".")]
    ours = {name.split(".")[1] for name in names if name.startswith("fourops")}
    assert ours == {"search", "models"}


def test_messages_of_the_library_never_speak_of_flags():
    for package, source in sources("*/**/*.py"):
        if package[1] == "display":
            continue
        tree = ast.parse(source)
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and id(node) not in docstrings:
                assert not re.search(r"--(?!no-$)[a-z]{2}", str(node.value)), (package, node.value)


def test_models_and_the_checker_need_only_the_standard_library():
    roots = {name.split(".")[0] for name in imports("models/*.py")}
    assert roots - {"fourops"} <= sys.stdlib_module_names
    assert {name.split(".")[0] for name in imports("proof/checker.py")} <= sys.stdlib_module_names


def test_nothing_is_executed():
    nodes = (node for _, source in sources("**/*.py") for node in ast.walk(ast.parse(source)))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    assert not names & {"eval", "exec", "compile"}


def test_every_public_name_loads():
    assert all(callable(getattr(fourops, name)) for name in fourops.__all__)


def test_editors_see_the_same_public_names_in_the_same_places():
    declared = {name for name in imports("__init__.py") if name.startswith("fourops.")}
    assert declared == {f"{getattr(fourops, name).__module__}.{name}" for name in fourops.__all__}


def test_commands_reach_the_solvers_only_through_the_library():
    allowed = {"web", "api", "display", "apps", "notation", "runtime", "models"}
    assert packages_imported_by("commands") <= allowed | {"options"}


@pytest.mark.parametrize(
    ("arguments", "needless"),
    [
        ("--help", "api apps frontend"),
        ("check 3*8 3 8 24", "frontend apps.play apps.data"),
        ("solve 3 8 24 --backend search", "apps encoders.formula proof"),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, needless):
    command = [sys.executable, "-X", "importtime", "-m", "fourops", *arguments.split()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "fourops.commands" in loaded
    assert not loaded & {f"fourops.{name}" for name in f"{needless} runtime.processes".split()}
