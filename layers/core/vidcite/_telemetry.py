"""Importing this switches off the telemetry of ONNX Runtime and of the hub's client, unless the user has chosen.

Each reads its variable once, as it loads, so the package imports this first.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
