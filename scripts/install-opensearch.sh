#!/bin/sh
# Installs OpenSearch and its Java from conda-forge under .tools/, where the tests look for it.
set -eu

version=3.5
prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/opensearch"
done_mark="$prefix/.installed-$version"

[ -e "$done_mark" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is needed to install OpenSearch: https://mamba.readthedocs.io" >&2
  exit 1
fi
rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "opensearch=$version"
touch "$done_mark"
