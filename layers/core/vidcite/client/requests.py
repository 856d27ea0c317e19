"""A request for each use case that has `@route`, by the rules in `service/routes.py`."""

from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, create_model

from vidcite.client.connection import NO_READ_TIMEOUT, Connection
from vidcite.service.routes import Route, routes_of

S = TypeVar("S")


def remote(subject: type[S], server: Connection) -> S:
    """The subject with a `_server` in place of its parts. Each method that has a route sends it there."""
    instance = object.__new__(subject)
    requests = {route.function.__name__: partial(_send, server, route) for route in routes_of(subject)}
    vars(instance).update(requests, _server=server)
    return instance


def _send(server: Connection, route: Route, /, *positional: object, **named: object) -> object:
    given = route.signature.bind(*positional, **named).arguments
    path = route.path.format(**{each.name: quote(str(given[each.name]), "") for each in route.in_path})
    values: dict[str, object] = {}
    for name in (each.name for each in route.in_request if each.name in given):
        value = given[name]
        values |= value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else {name: value}
    request: dict[str, Any] = {"json" if route.has_body else "params": values}
    if route.slow:
        request["timeout"] = NO_READ_TIMEOUT
    response, result = server.read(route.method, path, **request), route.signature.return_annotation
    if route.key:
        fields: dict[str, Any] = {route.key: (result, ...)}
        return getattr(server.parse(create_model("Reply", **fields), response.content), route.key)
    if result in (str, bytes):
        return response.content.decode(errors="replace") if result is str else response.content
    return None if result is type(None) else server.parse(result, response.content)
