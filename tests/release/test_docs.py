"""The docs' examples run, their links lead somewhere, and every setting is in them."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tests.support.server import serving
from vidcite.bootstrap.settings import Settings
from vidcite.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(block, program):
    block = block.replace(f" | {program} ", f"\n{program} ")
    lines = re.findall(rf"^(?:\w+=\S+ )*({program} .*)", block.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def test_the_examples_of_use_run_in_order(tmp_path, home, monkeypatch):
    (tmp_path / "samples").symlink_to(ROOT / "samples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, block in blocks(ROOT / "docs/usage.md"):
        if "keys create" in block:  # The API's examples are for a server without keys.
            printed += run_api_examples(home)
        if language == "python":
            exec(block, {})
        for command in commands(block, "vidcite"):
            result = CliRunner().invoke(app, command[1:], catch_exceptions=False)
            assert result.exit_code == 0, command
            printed += result.output
    for expected in ("line up and pull together", "No answer was found", "Syzygy", "event: meta", "Removed tides"):
        assert expected in printed


def run_api_examples(home):
    with serving(home) as client:
        examples = [block.replace("http://127.0.0.1:8000/", client.root) for _, block in blocks(ROOT / "docs/api.md")]
        calls = [[*call, "--fail", "--noproxy", "*"] for example in examples for call in commands(example, "curl")]
        return "".join(subprocess.run(call, capture_output=True, text=True, check=True).stdout for call in calls)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_on_a_page_exist(page):
    for words in (words for _, block in blocks(page) for words in commands(block, "vidcite")):
        command = get_command(app)
        for word in words[1:]:
            command = getattr(command, "commands", {}).get(word, command)
        assert not hasattr(command, "commands"), words
        assert {word for word in words if word.startswith("--")} <= {f for each in command.params for f in each.opts}
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    names = [field.validation_alias or f"VIDCITE_{name.upper()}" for name, field in Settings.model_fields.items()]
    assert [name for name in names if f"`{name}`" not in page] == []
