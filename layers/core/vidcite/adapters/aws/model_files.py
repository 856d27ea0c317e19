"""The embedding model's files for a function: in its bundle or in S3, never from the hub."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from uuid import uuid4

from vidcite.adapters.aws.account import Account
from vidcite.adapters.aws.blobs import S3Blobs
from vidcite.domain.errors import UnavailableError


def fetch_model(account: Account, location: str) -> Path:
    """The folder at `location`, which is a path or `s3://bucket/prefix/`. A download is kept while /tmp is."""
    if not location.startswith("s3://"):
        return Path(location)
    folder = Path(tempfile.gettempdir(), f"vidcite-model-{hashlib.sha256(location.encode()).hexdigest()[:16]}")
    if folder.is_dir():
        return folder
    bucket, _, prefix = location.removeprefix("s3://").partition("/")
    prefix = prefix and f"{prefix.rstrip('/')}/"
    blobs = S3Blobs(account.client("s3"), bucket)
    keys = [blob.key for blob in blobs.list(prefix) if not blob.key.endswith("/") and ".." not in blob.key.split("/")]
    if not keys:
        raise UnavailableError(f"There is no embedding model at {location}. Check VIDCITE_MODEL_LOCATION.")
    draft = folder.with_name(f"{folder.name}-{uuid4().hex}")
    try:
        for key in keys:
            path = draft / key.removeprefix(prefix).lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            with blobs.open(key) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        if not folder.is_dir():
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder
