"""Imports run one way, and only `storage` speaks SQL."""

import ast
import re

import pytest

from tests.conftest import ROOT


def nodes(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path, node


@pytest.mark.parametrize(
    ("package", "above"), [("storage", {"workers", "daemon"}), ("workers", {"daemon"})]
)
def test_no_package_imports_one_above_it(package, above):
    imported = set()
    for _, node in nodes(package):
        if isinstance(node, ast.Import):
            imported |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.split(".")[0])
    assert "storage" in imported
    assert not imported & above


@pytest.mark.parametrize("package", ["daemon", "workers"])
def test_only_storage_runs_sql(package):
    assert not [
        path
        for path, node in nodes(package)
        if isinstance(node, ast.Attribute) and re.fullmatch("execute(many|script)?", node.attr)
    ]
