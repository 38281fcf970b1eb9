import pytest

from grbstat.tables import read_cells


@pytest.fixture
def cells_of(tmp_path):
    def read(content, reader=read_cells, **options):
        path = tmp_path / "table.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(path, **options)

    return read
