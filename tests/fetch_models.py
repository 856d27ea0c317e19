"""Downloads the models that the tests use, before the tests shut the network out."""

from vidcite.adapters.models.embedder import OnnxEmbedder
from vidcite.adapters.models.whisper_model import whisper_folder
from vidcite.bootstrap.settings import Settings

for name in (Settings().embedding_model, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"):
    OnnxEmbedder(name).embed(["ready"])
for size in ("base", "tiny"):
    whisper_folder(size)
