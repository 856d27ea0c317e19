"""The variables that keep a process away from real accounts: dummy credentials, and no telemetry."""

import os


def drop_real_accounts() -> None:
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "AWS_", "OPENAI_", "VIDCITE_"))]:
        del os.environ[name]
    os.environ |= {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "CDK_DISABLE_CLI_TELEMETRY": "true",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }
