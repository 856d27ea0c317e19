"""Reads a document as the ingest steps do."""

import io
from uuid import UUID

from vidcite.domain.blob_keys import VersionRef
from vidcite.ingest.documents import plan_parts, probe_document, read_part
from vidcite.ports import ignore

REF = VersionRef("default", UUID(int=1), "a-b")


class Stored(dict):
    def put(self, key, data):
        self[key] = data


def read(data, name="paper.pdf", reader=None, blobs=None):
    file, blobs = io.BytesIO(data), Stored() if blobs is None else blobs
    parts = range(plan_parts(probe_document(file, name).page_count))
    return [passage for part in parts for passage in read_part(file, name, REF, blobs, reader, part, ignore)]


def texts(data, **options):
    return [passage.text for passage in read(data, **options)]
