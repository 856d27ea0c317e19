"""An AWS account's clients, with timeouts and retries; and its secrets and stack outputs."""

import threading
from typing import Any

import boto3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import ClientError, NoCredentialsError, NoRegionError
from cachetools import TTLCache, cached

from vidcite.adapters.aws.errors import aws_errors, code_of, message_of
from vidcite.domain.errors import NotFoundError

_SECRET_SECONDS = 300  # How long a warm function may go on using a secret that was rotated.
_COMMON = Config(connect_timeout=5, read_timeout=30, max_pool_connections=50, retries={"mode": "standard"})
_PARTICULAR = {
    # By default links are signed with SigV2 in the oldest regions, and name the global host.
    "s3": Config(
        signature_version="s3v4", s3={"addressing_style": "virtual", "us_east_1_regional_endpoint": "regional"}
    ),
    # It answers in milliseconds, so a silent connection is better dropped and tried again.
    "dynamodb": Config(read_timeout=5),
    # Its quota is a few calls a second for the whole account, so each caller must slow down rather than fail.
    "textract": Config(retries={"mode": "adaptive", "total_max_attempts": 10}),
}


class Account:
    def __init__(self, region: str | None = None) -> None:
        with aws_errors("AWS"):
            self._session = boto3.Session(region_name=region)
        self._clients: dict[str, Any] = {}
        self._lock = threading.Lock()  # Clients may be shared between threads, but a session may not.
        self.secret = cached(TTLCache[Any, str](8, _SECRET_SECONDS), lock=threading.Lock())(self._secret)

    def client(self, service: Any) -> Any:
        with self._lock, aws_errors("AWS"):
            if service not in self._clients:
                config = _COMMON.merge(_PARTICULAR.get(service, Config()))
                self._clients[service] = self._session.client(service, config=config)
            return self._clients[service]

    def signing_identity(self) -> tuple[Any, str]:
        """The credentials, which renew themselves, and the region."""
        with self._lock, aws_errors("AWS"):
            if (credentials := self._session.get_credentials()) is None:
                raise NoCredentialsError
            if not self._session.region_name:
                raise NoRegionError
            return credentials, self._session.region_name

    def sign_for_function_url(self, method: str, url: str, body: bytes) -> dict[str, str]:
        """The headers that a function URL with IAM auth asks of this request."""
        credentials, region = self.signing_identity()
        request = AWSRequest(method, url, data=body)
        with aws_errors("AWS"):
            SigV4Auth(credentials.get_frozen_credentials(), "lambda", region).add_auth(request)
        return dict(request.headers.items())

    def stack_outputs(self, name: str) -> dict[str, str]:
        with aws_errors("CloudFormation"):
            try:
                (stack,) = self.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
            except ClientError as error:
                if code_of(error) != "ValidationError" or "does not exist" not in message_of(error):
                    raise
                raise NotFoundError(
                    f"There is no stack {name!r} in {self._session.region_name}. Check its name and AWS_REGION."
                ) from error
        return {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}

    def _secret(self, arn: str) -> str:
        with aws_errors("Secrets Manager"):
            return str(self.client("secretsmanager").get_secret_value(SecretId=arn).get("SecretString", "")).strip()
