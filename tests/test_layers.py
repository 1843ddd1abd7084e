"""Imports run one way, and each library is behind one module."""

import ast
from pathlib import Path

import pytest

import linkdb

PACKAGE = Path(linkdb.__file__).parent
LAYERS = [
    ["__main__"],
    ["cli"],
    ["__init__"],
    ["api"],
    ["web"],
    ["report"],
    ["crawler"],
    ["fix"],
    ["browser"],
    ["client"],
    ["workers"],
    ["store"],
    ["transport"],
    ["settings"],
    ["extract"],
    ["rebase", "patterns"],
    ["tokens"],
    ["errors", "reasons", "urls", "version"],
]
HEIGHT = {name: -level for level, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {path.relative_to(PACKAGE).as_posix(): set(imports(path)) for path in PACKAGE.rglob("*.py")}


def importers(library):
    return {file for file, names in IMPORTS.items() if any(name.split(".")[0] == library for name in names)}


def test_imports_run_downwards():
    upwards = []
    for file, names in IMPORTS.items():
        own = file.split("/")[0].removesuffix(".py")
        for first, _, rest in (name.partition(".") for name in names):
            other = rest.split(".")[0] if rest.split(".")[0] in HEIGHT else "__init__"
            if first == "linkdb" and other != own and HEIGHT[other] >= HEIGHT[own]:
                upwards.append((file, other))
    assert upwards == []


@pytest.mark.parametrize(
    ("library", "module"),
    [
        ("httpx", "transport/http/fetcher.py"),
        ("turbohtml", "extract/tree.py"),
        ("html5lib", "extract/reference.py"),
        ("protego", "extract/robots.py"),
        ("ada_url", "urls.py"),
    ],
)
def test_a_library_is_behind_one_module(library, module):
    assert importers(library) == {module}


def test_the_engine_knows_no_sqlite_and_the_parsers_no_io():
    assert not [
        file for file in importers("sqlite3") if file.startswith(("client/", "transport/", "extract/"))
    ]
    assert not [
        file for io in ("trio", "socket", "os") for file in importers(io) if file.startswith("extract/")
    ]
