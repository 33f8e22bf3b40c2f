import platform
import sys

import pytest

from report import pandoc


@pytest.fixture
def install_on_path(tmp_path, monkeypatch):
    """Put programs called pandoc on the PATH of an Apple Silicon machine that has no other."""
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    monkeypatch.setattr(pandoc, "find_spec", lambda name: None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))

    def install_programs(*programs):
        paths = [tmp_path / str(index) / "pandoc" for index in range(len(programs))]
        for path, program in zip(paths, programs, strict=True):
            path.parent.mkdir()
            path.write_bytes(program)
            path.chmod(0o755)
        monkeypatch.setenv("PATH", ":".join(str(path.parent) for path in paths))
        return paths

    pandoc.find_executable.cache_clear()
    yield install_programs
    pandoc.find_executable.cache_clear()


def test_intel_and_outdated_pandoc_are_skipped(install_on_path):
    old_script, new_script = (
        f"#!/bin/sh\necho pandoc {version}".encode() for version in ("2.17.1", "3.10")
    )
    paths = install_on_path(pandoc.INTEL_MAC_HEADER, old_script, new_script)
    assert pandoc.find_executable() == str(paths[-1])


def test_missing_pandoc_error_gives_install_command(install_on_path):
    install_on_path(pandoc.INTEL_MAC_HEADER)
    with pytest.raises(SystemExit, match="brew install pandoc"):
        pandoc.find_executable()


def test_hanging_pandoc_times_out(install_on_path, monkeypatch):
    install_on_path(b"#!/bin/sh\nexec /bin/sleep 600")
    monkeypatch.setattr(pandoc, "STARTUP_TIMEOUT_SECONDS", 0.01)
    with pytest.raises(SystemExit, match="timed out"):
        pandoc.find_executable()
