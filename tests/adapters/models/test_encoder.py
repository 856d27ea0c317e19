"""Loading a text model."""

import shutil

import pytest

from vidcite import UnavailableError
from vidcite.adapters.models.encoder import MODEL_FILES, Encoder, onnx_folder
from vidcite.bootstrap.settings import Settings


def test_a_process_holds_a_model_once_until_its_files_change(tmp_path):
    folder = shutil.copytree(onnx_folder(Settings().reranker_model, "its setting"), tmp_path / "model")
    assert Encoder(lambda: folder, 64).load()[1] is Encoder(lambda: folder, 64).load()[1]
    (folder / MODEL_FILES[0]).write_bytes(b"damaged")
    with pytest.raises(UnavailableError, match="can't be read"):
        Encoder(lambda: folder, 64).load()
