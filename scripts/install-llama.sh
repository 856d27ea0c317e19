#!/bin/sh
# Installs llama.cpp from conda-forge under .tools/, with a small chat model, where the tests look for them.
set -eu
cd "$(dirname "$0")/.."

prefix="$PWD/.tools/llama"
if [ ! -x "$prefix/bin/llama-server" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install llama.cpp: https://mamba.readthedocs.io" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "llama.cpp=9222=cpu*"
fi
make setup
HF_HUB_DISABLE_TELEMETRY=1 .venv/bin/python -m tests.support.llama
