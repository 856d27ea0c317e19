import pytest

from vidcite import UnavailableError
from vidcite.saving import save_blocks


def test_a_download_that_breaks_off_leaves_the_earlier_file_alone(tmp_path):
    def blocks():
        yield b"new"
        raise UnavailableError("The connection broke.")

    (path := tmp_path / "clip.mp4").write_bytes(b"earlier")
    with pytest.raises(UnavailableError):
        save_blocks(blocks(), path)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"earlier")]
