"""The laptop's signed links. They take no key, since a media element sends none. On AWS, S3 serves these."""

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from vidcite.bootstrap import LocalCore
from vidcite.domain.blob_keys import FILES_PATH, PARTS, PARTS_PATH, SPANS_PATH
from vidcite.domain.errors import InvalidInputError, LimitExceededError

# Our own pages may frame a file, and a browser may show it, but nothing in it may run.
_HEADERS = {
    "Content-Security-Policy": "script-src 'none'; frame-ancestors 'self'",
    "Cache-Control": "private, max-age=600",
}


def files_router(core: LocalCore) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def serve(key: str, media_type: str, name: str | None = None) -> FileResponse:
        core.blobs.open(key).close()
        return FileResponse(
            core.blobs.path(key),
            headers=_HEADERS,
            media_type=media_type,
            filename=name,
            content_disposition_type="inline",
        )

    @router.api_route(FILES_PATH + "{key:path}", methods=["GET", "HEAD"])
    def get_file(request: Request, key: str) -> FileResponse:
        core.signer.verify(FILES_PATH + key, request.query_params)
        return serve(key, request.query_params["type"], request.query_params.get("name"))

    @router.api_route(SPANS_PATH + "{name:path}", methods=["GET", "HEAD"])
    def get_span(request: Request, name: str) -> FileResponse:
        span = core.spans.follow(SPANS_PATH + name, request.query_params)
        return serve(span.key, span.media_type)

    @router.put(PARTS_PATH + "{name:path}")
    async def put_part(request: Request, name: str) -> dict[str, int]:
        await run_in_threadpool(core.signer.verify, PARTS_PATH + name, request.query_params)
        size, body = int(request.query_params["size"]), bytearray()
        async for block in request.stream():
            body += block
            if len(body) > size:
                raise LimitExceededError(f"This part is {size} bytes long, and more were sent.")
        if len(body) < size:
            raise InvalidInputError(f"This part is {size} bytes long, and {len(body)} were sent. Send it again.")
        await run_in_threadpool(core.blobs.put, PARTS + name, bytes(body))
        return {"size": size}

    return router
