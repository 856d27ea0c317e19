"""Downloads the models that the tests use, before the tests shut the network out."""

from vidcite.adapters.models.embedder import OnnxEmbedder
from vidcite.bootstrap.settings import Settings

OnnxEmbedder(Settings().embedding_model).embed(["ready"])
