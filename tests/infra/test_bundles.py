"""What the built bundles hold, and the limit on their size."""

import os

import pytest

from infra.bundles import bundler
from infra.bundles.bundler import Bundler
from infra.bundles.libraries import BundlingError
from infra.config import ENVIRONMENTS
from tests.infra.prebuild import HERE
from tests.infra.templates import Template

pytestmark = pytest.mark.xdist_group("aws")


def folders(template, name):
    layers = [layer for layer in template.function(name)["Layers"] if layer in template.resources]
    return [template.folder(template.functions[name]), *(template.folder(layer) / "python" for layer in layers)]


@pytest.mark.parametrize(
    ("library", "carriers"),
    [
        ("av", {"intake", "probe", "transcribe", "read_part", "clip"}),
        ("pypdfium2", {"intake", "probe", "read_part", "clip"}),
        ("onnxruntime", {"assemble", "index", "query", "mindmap"}),
        ("anthropic", {"assemble", "query", "mindmap"}),
        ("fastapi", {"query"}),
        ("mcp", {"query"}),
        ("cryptography", {"query"}),  # mcp needs it, but names it only as an extra of pyjwt.
        ("huggingface_hub", set()),
        ("faster_whisper", set()),
    ],
)
def test_a_library_ships_only_with_the_functions_that_use_it(library, carriers):
    dev = Template("dev")
    assert {name for name in dev.functions if any((each / library).is_dir() for each in folders(dev, name))} == carriers


def test_the_query_function_has_its_script_the_web_app_and_bytecode_that_outlives_zipping():
    code, core, *others = folders(Template("dev"), "query")
    assert os.access(code / "run.sh", os.X_OK)
    assert b"\r" not in (code / "run.sh").read_bytes()
    assert (core / "vidcite/web/index.html").is_file()
    tag = f"cpython-{HERE.python.replace('.', '')}"
    for folder in code, core, *others:
        compiled = [*folder.glob(f"*/__pycache__/__init__.{tag}.pyc"), *folder.glob("*/__init__.pyc")]
        assert {file.read_bytes()[4] for file in compiled} == {1}  # Hash-based and unchecked, by PEP 552.


def test_a_bundle_is_built_again_only_when_its_content_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(bundler, "ROOT", tmp_path)
    handler = tmp_path / "functions/probe/handler.py"
    handler.parent.mkdir(parents=True)
    handler.write_text("first = 1")
    building = Bundler(HERE, tmp_path / "cache")
    first = building.function("probe")
    handler.touch()
    assert building.function("probe") == first
    handler.write_text("second = 2")
    assert (building.function("probe") / "functions/probe/handler.py").read_text() == "second = 2"


def test_synthesis_fails_when_a_function_with_its_layers_passes_250_mb(tmp_path, monkeypatch):
    from infra.app import new_app
    from infra.stack import VidciteStack

    def with_large_libraries(self, name):
        folder = tmp_path / name
        folder.mkdir()
        with (folder / "large").open("wb") as file:
            file.truncate((130 if name in ("base", "embedding") else 1) * 2**20)
        return folder

    monkeypatch.setattr(Bundler, "layer", with_large_libraries)
    app = new_app(str(tmp_path / "out"), **{"aws:cdk:disable-asset-staging": True})
    with pytest.raises(BundlingError, match=r"The assemble function is 263 MB unzipped \(.*embedding 130"):
        VidciteStack(app, ENVIRONMENTS["dev"], HERE)
