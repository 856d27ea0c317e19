"""How the web app's files are served. tests/web runs the bundle in a browser."""

import os
import re
import shutil
from graphlib import CycleError

import pytest

from tests.support.server import serving
from vidcite.api import web_app
from vidcite.api.bundling import bundle


def addresses(client):
    page = client.get(client.root, headers={"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"})
    assert (page.status_code, page.headers["Cache-Control"]) == (200, "no-cache")
    return {found[1]: client.root + found[0] for found in re.finditer(r'web/([^"?]+)[^"]*', page.text)}


def test_the_page_needs_three_files_which_are_kept_until_their_content_changes(home, tmp_path, monkeypatch):
    monkeypatch.setattr(web_app, "_FOLDER", folder := shutil.copytree(web_app._FOLDER, tmp_path / "web"))
    with serving(home) as client:
        before = addresses(client)
        assert before.keys() == {"app.js", "app.css", "logo.svg"}
        for address in before.values():
            headers = client.get(address).raise_for_status().headers
            assert ("immutable" in headers["Cache-Control"], headers["Content-Encoding"]) == (True, "gzip")

        edited = folder / "base/dom.js"
        edited.write_bytes(edited.read_bytes().replace(b"the", b"The"))
        os.utime(edited, (0, 0))
        after = addresses(client)
        assert [name for name in before if before[name] != after[name]] == ["app.js"]
        assert client.get(before["app.js"]).headers["Cache-Control"] == "no-cache"
        assert client.get(f"{client.root}web/absent.js").status_code == 404


@pytest.mark.parametrize(
    ("other", "error"),
    [("export default 1;", ValueError), ("export let a = 1;", ValueError), ('import { b } from "./a.js";', CycleError)],
)
def test_what_would_not_run_the_same_in_a_bundle_is_refused(other, error):
    with pytest.raises(error):
        bundle("a.js", {"a.js": 'import { a } from "./b.js";', "b.js": other}.get)
