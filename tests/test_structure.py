"""The rules for the shape of the source tree, each shown to fail on a small tree that breaks it."""

import ast
import graphlib
import importlib
import tomllib

import grimp
import pytest

from support.store import ROOT

# Folders of tests/ that stand for no package. Their subfolders are free too.
NOT_MIRRORED = {"fuzz", "kernels", "released", "support"}


def modules(folder):
    return sorted(folder.rglob("*.py"))


def folders(top):
    return sorted({path.parent for path in modules(top)})


def nodes(package, kind):
    for path in modules(package):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, kind):
                yield path.relative_to(package).as_posix(), node


def import_cycle(package):
    """The modules of one cycle. grimp counts imports in functions and under TYPE_CHECKING."""
    graph = grimp.build_graph(package.name, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) - {name} for name in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1][:0:-1]  # each imports the next
    return []


def public_classes_without_a_docstring(package):
    return [
        f"{path}: {node.name}"
        for path, node in nodes(package, ast.ClassDef)
        if not node.name.startswith("_") and not ast.get_docstring(node)
    ]


def global_statements(package):
    return [f"{path}:{node.lineno}" for path, node in nodes(package, ast.Global)]


def unmirrored_test_folders(package):
    tests = package.parent / "tests"
    below = [folder.relative_to(tests) for folder in folders(tests) if folder != tests]
    return [
        folder.as_posix()
        for folder in below
        if folder.parts[0] not in NOT_MIRRORED and not (package / folder / "__init__.py").exists()
    ]


def wrongly_listed_packages(package):
    """Those that pyproject.toml lacks, and those that it lists although they do not exist."""
    root = package.parent
    setup = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    present = {".".join(folder.relative_to(root).parts) for folder in folders(package)}
    return sorted((present | set(setup.get("package-dir", ()))) ^ set(setup["packages"]))


RULES = (
    import_cycle,
    public_classes_without_a_docstring,
    global_statements,
    unmirrored_test_folders,
    wrongly_listed_packages,
)

SOUND_TREE = {
    "pyproject.toml": '[tool.setuptools]\npackages = ["sample", "sample.inner"]',
    "sample/__init__.py": "",
    "sample/a.py": 'from sample import b\nclass Public:\n    "Said."\nclass _Private: ...',
    "sample/b.py": "from sample.inner import m0",
    "sample/inner/__init__.py": "",
    "sample/inner/m0.py": "",
    "tests/inner/test_m0.py": "",
    "tests/support/deep/build.py": "",
}
TYPE_ONLY_IMPORT = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from sample import a"


@pytest.mark.parametrize("rule", RULES)
def test_sassview_has_no(rule):
    assert rule(ROOT / "sassview") == []


@pytest.mark.parametrize(
    ("rule", "path", "text", "found"),
    [
        (import_cycle, "sample/b.py", TYPE_ONLY_IMPORT, ["sample.a", "sample.b"]),
        (import_cycle, "sample/b.py", "def f():\n    from . import a", ["sample.a", "sample.b"]),
        (public_classes_without_a_docstring, "sample/b.py", "class Bare: ...", ["b.py: Bare"]),
        (global_statements, "sample/b.py", "def f():\n    global x", ["b.py:2"]),
        (unmirrored_test_folders, "tests/inner/stray/test_x.py", "", ["inner/stray"]),
        (wrongly_listed_packages, "sample/new/__init__.py", "", ["sample.new"]),
    ],
)
def test_a_rule_passes_a_sound_tree_and_names_a_breach(rule, path, text, found, tmp_path, monkeypatch):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    write(SOUND_TREE)
    assert rule(tmp_path / "sample") == []
    write({path: text})
    assert sorted(rule(tmp_path / "sample")) == found
