"""The tests' own environment switches telemetry off, so this one starts a Python without it."""

import os
import subprocess
import sys

_VARIABLES = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"
_PROGRAM = f"""
import os, sys
sys.modules.update(onnxruntime=None, huggingface_hub=None)  # Importing either now fails.
import vidcite
print(*map(os.environ.get, {_VARIABLES}))
"""


def test_importing_the_package_switches_telemetry_off_before_the_libraries_load():
    environment = {name: value for name, value in os.environ.items() if name not in _VARIABLES}
    assert subprocess.check_output([sys.executable, "-c", _PROGRAM], env=environment, text=True).split() == ["1", "1"]
