"""The files that show a PDF's page: its picture, and where its characters lie on that picture."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from vidcite.domain.blob_keys import CLIPS, SPANS_PATH, VersionRef
from vidcite.ports import PictureReader

FOR_A_MODEL = "small.jpg"
_SIDE = 2400  # Pixels: about 200 to an inch, so that one column stays sharp when it fills the viewer.
_MODEL_SIDE = 1568  # Models scale a larger picture down, and at 2400 a dense page takes 1 MB of a tool's result.
_QUALITY = 80


@dataclass(frozen=True, slots=True)
class PageFile:
    """Signed, made and kept as a span's files are. `jpg` is the picture, and `json` the characters."""

    ref: VersionRef
    page: int
    extension: str

    @property
    def key(self) -> str:
        return f"{self.ref.clips_folder}page-{self.page}.{self.extension}"

    @property
    def path(self) -> str:
        return SPANS_PATH + self.key.removeprefix(CLIPS)

    @property
    def media_type(self) -> str:
        return "application/json" if self.extension == "json" else "image/jpeg"


def render_page(original: BinaryIO, file: PageFile, reader: Callable[[], PictureReader]) -> bytes:
    from vidcite.ingest.documents.character_boxes import scanned_boxes
    from vidcite.ingest.documents.pdf import Pdf

    with Pdf(original) as pdf:

        def picture() -> bytes:
            buffer = io.BytesIO()
            pdf.picture(file.page, _MODEL_SIDE if file.extension == FOR_A_MODEL else _SIDE).save(
                buffer, "JPEG", quality=_QUALITY
            )
            return buffer.getvalue()

        if file.extension != "json":
            return picture()
        boxes = pdf.character_boxes(file.page)
        if boxes is None:
            boxes = list(scanned_boxes(reader().read(picture(), page=True)))
    return json.dumps({"characters": boxes}, separators=(",", ":")).encode()
