"""Waiving a rule of cdk-nag, with its reason, beside the code that breaks it."""

from typing import Any

from aws_cdk import Acknowledgment, Stack, Validations
from constructs import IConstruct


def waive(scope: IConstruct, rule: str, reason: str) -> None:
    Validations.of(scope).acknowledge(Acknowledgment(id=f"AwsSolutions-{rule}", reason=reason))


def waive_wildcard(scope: IConstruct, resource: str, reason: str) -> None:
    waive(scope, f"IAM5[Resource::{_as_reported(Stack.of(scope).resolve(resource))}]", reason)


def _as_reported(value: Any) -> str:
    """cdk-nag names a finding after the resource, with each reference in angle brackets."""
    match value:
        case {"Fn::Join": [separator, parts]}:
            return str(separator).join(map(_as_reported, parts))
        case {"Fn::GetAtt": [resource, attribute]}:
            return f"<{resource}.{attribute}>"
        case {"Ref": name}:
            return f"<{name}>"
    return str(value)
