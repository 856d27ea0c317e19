"""Working with an archive in a deployment: mentions, corrections, speakers, notes and reels."""

import io
import json

import av
import pytest

from tests.functions.test_end_to_end import fetch, found, sources
from tests.support.captions import write_vtt
from tests.support.claude import Block, Reply, calling
from tests.support.media import tone, write_recording
from tests.support.sse import chat

pytestmark = pytest.mark.xdist_group("aws")


def test_a_name_is_corrected_everywhere_and_taken_back(deployment, client, library, tmp_path):
    def add(*files):
        for file in files:
            deployment.put(f"uploads/{library}/{file.name}", file.read_bytes())
        assert set(deployment.settle()) == {"SUCCEEDED"}

    def post(path, **body):
        return client.post(path, json=body).raise_for_status().json()

    said = "<v spk_0>Tim Bako opens the call.", "<v Ines>The fork ships in March.", "<v spk_0>Bako writes the plan."
    add(write_vtt(tmp_path / "call.vtt", *said, seconds=2), write_recording(tmp_path / "call.m4a", sound=tone(6)))
    call = f"sources/{sources(client)[0]['id']}"
    earlier = post("mentions", query="bako")["citations"]
    assert not client.get(client.base_url.join("/v1/me")).json()["tells_voices_apart"]

    assert post("corrections/preview", find="Bako", replace="Beiko")["count"] == 2
    correction = post("corrections", find="Bako", replace="Beiko")
    client.patch(call, json={"speakers": {"spk_0": "Mara Quill"}}).raise_for_status()
    add(write_vtt(tmp_path / "later.vtt", "Thanks to Bako for the agenda."))
    assert [post("mentions", query="beiko", speaker=name)["total"] for name in (None, "Mara", "Ines")] == [3, 2, 0]
    assert "Beiko writes" in found(client, "Beiko plan")[0]["quote"]

    reel = post("reels", citations=earlier)
    assert "Tim Beiko opens" in fetch(reel["captions_url"]).text
    with av.open(io.BytesIO(fetch(reel["url"]).raise_for_status().content)) as joined:
        assert len(joined.chapters()) == 2

    notes = {"summary": [], "action_items": [{"text": "Write the plan.", "sentences": [3], "owner": "Mara"}]}
    deployment.claude.script(calling("notes", sections=["action_items"]), Reply([Block(json.dumps(notes))]))
    answer = chat(client, "What are the action items?")
    assert ("Mara Quill: Write the plan." in answer.text, answer.citations[0]["quote"]) == (
        True,
        "Beiko writes the plan.",
    )

    client.delete(f"corrections/{correction['id']}").raise_for_status()
    assert [post("mentions", query=name)["total"] for name in ("bako", "beiko")] == [3, 0]
    assert [each["name"] for each in client.get(f"{call}/speakers").json()["speakers"]] == ["Mara Quill", "Ines"]
