"""Builds the bundles that the tests run, which downloads their wheels. `make test` runs it before pytest."""

import platform

from infra.bundles.bundler import Bundler, layers_of
from infra.bundles.contents import FUNCTIONS
from infra.bundles.libraries import Platform
from vidcite.bootstrap.settings import Settings

HERE = Platform("x86_64" if platform.machine() == "x86_64" else "aarch64")

if __name__ == "__main__":
    bundler = Bundler(HERE, Settings.model_fields["embedding_model"].default)
    for function in FUNCTIONS:
        bundler.function(function)
    for layer in {layer for function in FUNCTIONS for layer in layers_of(function)}:
        bundler.layer(layer)
