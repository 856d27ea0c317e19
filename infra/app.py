"""The CDK app. Run by itself, it writes dev to cdk.out."""

import os
import sys

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from infra.bundles.libraries import ROOT, BundlingError, Platform
from infra.config import ENVIRONMENTS
from infra.stack import VidciteStack
from vidcite.domain.errors import VidciteError

# Here and not in cdk.json, so that the template is the same with and without the CDK's command line.
_CONTEXT = {
    "@aws-cdk/aws-iam:minimizePolicies": True,
    "@aws-cdk/core:checkSecretUsage": True,
    "aws:cdk:enable-asset-metadata": True,
    "aws:cdk:enable-path-metadata": True,
}


def new_app(outdir: str, **context: object) -> App:
    """An app whose synthesis fails on any finding of cdk-nag."""
    app = App(outdir=outdir, context=_CONTEXT | context, analytics_reporting=False)
    Validations.of(app).add_plugins(AwsSolutionsChecks(app, write_suppressions_to_cloud_formation=True))
    return app


def main() -> None:
    app = new_app(os.environ.get("CDK_OUTDIR", str(ROOT / "cdk.out")))
    name = app.node.try_get_context("env") or "dev"
    if name not in ENVIRONMENTS:
        sys.exit(f"There is no environment {name!r}. Use -c env={'|'.join(ENVIRONMENTS)}.")
    try:
        VidciteStack(app, ENVIRONMENTS[name], Platform())
    except (BundlingError, VidciteError) as error:
        sys.exit(str(error))
    app.synth()


if __name__ == "__main__":
    main()
