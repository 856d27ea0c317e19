"""A model's first download, from a hub on loopback."""

import hashlib
import json

import pytest
from werkzeug import Request, Response

from tests.support.loopback import served
from vidcite.adapters import hub

FILES = {"weights.bin": bytes(3_000_000), "config.json": b"{}", "unused.bin": bytes(2_000_000)}


@Request.application
def site(request):
    if request.path.startswith("/api/"):
        listed = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in FILES.items()]
        return Response(json.dumps(listed), mimetype="application/json")
    data = FILES[request.path.rpartition("/")[2]]
    return Response(data, headers={"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(data).hexdigest()})


@pytest.fixture
def _empty_cache(monkeypatch, tmp_path):
    from huggingface_hub import constants, hf_api

    with served(site) as address:
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield


@pytest.mark.usefixtures("_empty_cache")
def test_a_download_names_its_model_and_progress_and_happens_once(monkeypatch, caplog):
    monkeypatch.setattr(hub, "_REPORT_SECONDS", 0)
    for _ in range(2):
        folder = hub.model_folder("shore/tides", ["weights.bin", "config.*", "absent.json"], "")
    assert sorted(file.name for file in folder.iterdir()) == ["config.json", "weights.bin"]
    first, *later = (each.getMessage() for each in caplog.records if each.name == hub.__name__)
    assert first == "Downloading the model shore/tides (3 MB). This happens only once."
    assert later[-1] == "shore/tides: 3 of 3 MB"
    assert first not in later
