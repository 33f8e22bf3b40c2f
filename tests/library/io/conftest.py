import pytest

from gsib.cli.reader_options import format_flag
from gsib.io.reader import read_data
from gsib.messages import use_option_formatter


@pytest.fixture(autouse=True, scope="module")
def use_flags():
    """Spell the options in messages as the command does."""
    with use_option_formatter(format_flag):
        yield


@pytest.fixture
def read_content(tmp_path):
    """Return a function that writes text or bytes to a file and reads it, by default as counts."""

    def write_and_read(content, name="table.csv", allow_features=False, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(tmp_path / name, allow_features=allow_features, **options)

    return write_and_read
