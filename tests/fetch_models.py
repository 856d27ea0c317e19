"""Downloads the models that the tests use, before the tests shut the network out."""

from vidcite.adapters.encoders.encoder import onnx_folder
from vidcite.adapters.hub import model_folder
from vidcite.adapters.speech.voices import MODEL_FILE
from vidcite.adapters.speech.whisper_model import whisper_folder
from vidcite.bootstrap.settings import Settings

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

settings = Settings()
cross_encoders = settings.reranker_model, settings.reader_model, settings.entailment_model
for name in (settings.embedding_model, *cross_encoders, MULTILINGUAL):
    onnx_folder(name, "its setting")
model_folder(settings.speaker_model, [MODEL_FILE], "its setting")
for size in ("base", "tiny"):
    whisper_folder(size)
