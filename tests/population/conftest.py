import pytest

from grbstat.population import read


@pytest.fixture
def from_text(tmp_path):
    """Read catalogues given as the text of their files."""

    def load(*texts, **options):
        paths = [tmp_path / f"bursts{i}.csv" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return read(*paths, **options)

    return load
