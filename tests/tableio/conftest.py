import pytest

from clusterbench.datasets.userfile import read_file
from clusterbench.tableio.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and read it with the given options."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read
