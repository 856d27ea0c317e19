import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest

from infra.bundles.bundler import unzipped_bytes
from infra.bundles.stripping import strip_libraries
from tests.support.media import SAMPLE


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux loads ELF files.")
def test_stripped_libraries_are_smaller_and_still_decode_and_a_linked_original_is_left_alone(tmp_path):
    folder, installed = tmp_path / "bundle", Path(av.__file__).parent
    for each in installed, installed.with_name("av.libs"):
        shutil.copytree(each, folder / each.name)
    (cached := tmp_path / "cached").hardlink_to(next(folder.glob("av/packet*.so")))
    before, original = unzipped_bytes(folder), cached.read_bytes()

    strip_libraries(folder)

    assert unzipped_bytes(folder) < before - 15 * 2**20
    assert cached.read_bytes() == original
    code = "import av, sys; print(av.__file__, next(av.open(sys.argv[1]).decode(video=0)).width > 0)"
    environment = os.environ | {"PYTHONPATH": str(folder)}
    shown = subprocess.check_output([sys.executable, "-c", code, SAMPLE], env=environment, text=True)
    assert shown == f"{folder / 'av/__init__.py'} True\n"
