from pathlib import Path

import pytest

from common import sources


def find_library_files(tmp_path, text):
    (tmp_path / "script.py").write_text(text)
    paths = map(Path, sources.find_source_files([tmp_path / "script.py"]))
    return {str(path.resolve()).removeprefix(f"{sources.LIBRARY}/") for path in paths}


@pytest.mark.parametrize(
    "text",
    [
        "import gsib\ngsib.sample(1)",
        "import gsib as g\ng.sample(1)",
        "from gsib import sample as draw",
        "import gsib.distributions.sampling as drawing",
        "from gsib.distributions import sampling",
        "def later():\n    from gsib.distributions.sampling import sample",
        "import importlib\nimportlib.import_module('gsib.distributions.sampling')",
    ],
)
def test_source_search_follows_every_import_form(tmp_path, text):
    source_files = find_library_files(tmp_path, text)
    assert {"__init__.py", "distributions/__init__.py", "distributions/sampling.py"} <= source_files
    assert "cli/main.py" not in source_files


def test_dynamic_attribute_depends_on_whole_library(tmp_path):
    source_files = find_library_files(tmp_path, "import gsib as g\ngetattr(g, input())")
    assert {
        str(p.relative_to(sources.LIBRARY)) for p in sources.LIBRARY.rglob("*.py")
    } <= source_files


def test_template_is_a_source_file():
    source_files = sources.find_source_files([sources.SCRIPTS / "datasets/analyze_dataset.py"])
    assert any(path.endswith(".html") for path in source_files)
