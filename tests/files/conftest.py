import pytest

from truepca.files import ReadOptions, delimited, open_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and load it."""

    def load(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = open_table(path, ReadOptions(**options))
        table.load()
        return table

    return load


@pytest.fixture
def small_pieces(monkeypatch):
    """Make a file of a few thousand rows as awkward as one of gigabytes."""
    monkeypatch.setattr(delimited, "PIECE_BYTES", 8000)
    monkeypatch.setattr(delimited, "SAMPLE_BYTES", 1000)
