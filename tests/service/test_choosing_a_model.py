"""No text leaves until a model is chosen."""

from tests.support.captions import BEES, write_vtt
from vidcite import Library


def test_a_key_alone_sends_nothing_and_says_once_how_to_choose(claude, monkeypatch, tmp_path, caplog):
    monkeypatch.delenv("VIDCITE_ANSWERER")
    monkeypatch.setenv("VIDCITE_DESCRIBE_FRAMES", "3")
    (source,) = Library().add(write_vtt(tmp_path / "bees.vtt", *BEES))
    Library().chapters(source), Library().notes(source), Library().mindmap(source)
    assert Library().ask("How many eggs does a queen lay?").model == "extractive"
    assert (claude.requests, caplog.text.count("VIDCITE_ANSWERER=anthropic")) == ([], 1)
