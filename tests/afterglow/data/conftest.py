import pytest

from grbstat.afterglow import read


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.fixture
def read_text(write):
    return lambda text, **options: read(write(text), **options)
