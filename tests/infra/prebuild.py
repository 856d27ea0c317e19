"""Builds the bundles that the tests run, which downloads their wheels. `make test` runs it before pytest."""

import platform
import sysconfig

from infra.bundles.bundler import Bundler, layers_of
from infra.bundles.contents import FUNCTIONS
from infra.bundles.libraries import Platform, interpreter

# Lambda's Python where this machine has it, and else the one that runs the tests.
HERE = Platform(
    "x86_64" if platform.machine() == "x86_64" else "aarch64",
    Platform.python if interpreter(Platform.python) else sysconfig.get_python_version(),
)

if __name__ == "__main__":
    bundler = Bundler(HERE)
    for function in FUNCTIONS:
        bundler.function(function)
    for layer in {layer for function in FUNCTIONS for layer in layers_of(function)}:
        bundler.layer(layer)
