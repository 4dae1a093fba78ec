import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return path

    return save
