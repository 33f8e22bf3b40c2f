import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = """
from gsib.compiling import compile_kernel
{imports}

@compile_kernel()
def scale_value(x):
    return {expression}
"""
DOUBLING_PROGRAM = PROGRAM.format(imports="", expression="2 * x")
KERNEL = "import numba\n@numba.njit\ndef get_factor(): return {}\n"
INDIRECT_KERNEL = "from inner import get_factor as get_inner\n" + KERNEL.format("get_inner()")
RECORD = "from collections import namedtuple\nRecord = namedtuple('Record', '{}')\n"


@pytest.fixture
def import_program(tmp_path, monkeypatch):
    """Return a function that writes modules, and imports `program` as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def unload_modules():
        for path in tmp_path.glob("*.py"):
            sys.modules.pop(path.stem, None)

    def write_and_import(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        unload_modules()
        importlib.invalidate_caches()
        return importlib.import_module("program")

    yield write_and_import
    unload_modules()


def test_kernel_is_loaded_from_cache(import_program):
    assert import_program(program=DOUBLING_PROGRAM).scale_value(21) == 42
    kernel = import_program().scale_value
    assert kernel(21) == 42
    assert kernel.stats.cache_hits.total() == 1


def test_kernel_runs_without_writable_cache(tmp_path):
    for name in ("cache", "__pycache__"):
        (tmp_path / name).touch()  # a file at the directory's path blocks even root
    (tmp_path / "program.py").write_text(DOUBLING_PROGRAM + "print(scale_value(21))")
    caches = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "cache"))
    command = [sys.executable, tmp_path / "program.py"]
    assert subprocess.check_output(command, env=os.environ | caches, text=True) == "42\n"


@pytest.mark.parametrize(
    ("name", "expression", "module", "versions"),
    [
        ("get_factor", "get_factor() * x", "outer", [KERNEL.format(2), KERNEL.format(30)]),
        ("get_factor", "get_factor() * x", "inner", [KERNEL.format(2), KERNEL.format(30)]),
        ("FACTOR", "FACTOR * x", "outer", ["FACTOR = 2", "FACTOR = 30"]),
        ("Record", "Record(2, 30).a * x", "outer", [RECORD.format("a b"), RECORD.format("b a")]),
    ],
    ids=["kernel", "indirect kernel", "constant", "named tuple"],
)
def test_change_to_imported_code_invalidates_cache(
    import_program, name, expression, module, versions
):
    sources = {
        "program": PROGRAM.format(imports=f"from outer import {name}", expression=expression),
        "outer": INDIRECT_KERNEL,
    }
    assert import_program(**sources | {module: versions[0]}).scale_value(21) == 42
    assert import_program(**{module: versions[1]}).scale_value(21) == 630


def test_only_compiling_module_enables_numba_cache():
    paths = [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/**/*.py")]
    matches = [path.name for path in paths if re.search(rb"\bcache=True", path.read_bytes())]
    assert matches == ["compiling.py"], "use gsib.compiling.compile_kernel"
