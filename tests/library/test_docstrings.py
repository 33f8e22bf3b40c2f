"""The library's docstrings are complete, and their examples pass."""

import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import gsib

MODULES = [module.name for module in pkgutil.walk_packages(gsib.__path__, "gsib.")]


@pytest.mark.parametrize("name", MODULES)
def test_module_doctests_pass(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(importlib.import_module(name), globs={"gsib": gsib, "np": np})
    assert not result.failed


def test_public_callables_have_examples():
    public_objects = {name: getattr(gsib, name) for name in gsib.__all__}
    functions = {name: item for name, item in public_objects.items() if callable(item)}
    assert len(functions) > 30
    assert [name for name, item in functions.items() if ">>>" not in item.__doc__] == []
