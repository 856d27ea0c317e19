"""The public surface as a list of facts. `python -m tests.release.surface` pins the new ones, and never drops one."""

import inspect
from enum import Enum, EnumType
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import vidcite
from vidcite.api.app import create_app
from vidcite.bootstrap import open_core
from vidcite.bootstrap.settings import Settings
from vidcite.cli import app

_PROSE = {"description", "summary", "title", "tags", "4XX", "5XX"}


def python_facts():
    for name in vidcite.__all__:
        thing = getattr(vidcite, name)
        if inspect.isfunction(thing):
            yield from _signature(name, thing)
            continue
        yield f"class {name}"
        yield from (f"{name} is a {base.__name__}" for base in thing.__mro__[1:] if base.__name__ in vidcite.__all__)
        if issubclass(thing, Enum):
            yield from (f"{name}.{member.name} = {member.value}" for member in thing)
        if issubclass(thing, BaseModel):
            yield from (f"{name}.{field}" for field in thing.model_fields)
            yield f"{name} requires {sorted(field for field, info in thing.model_fields.items() if info.is_required())}"
        for member, value in inspect.getmembers_static(thing):
            ours = str(getattr(getattr(value, "fget", value), "__module__", "")).startswith("vidcite")
            if ours and (member == "__init__" or not member.startswith("_")):
                if inspect.isfunction(value):
                    yield from _signature(f"{name}.{member}", value)
                elif isinstance(value, property):
                    yield f"{name}.{member}"


def _signature(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    yield f"{name}() requires {[each.name for each in parameters if each.default is each.empty]}"
    for place, each in enumerate(parameters):
        where = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
        yield f"{name}() takes {each.replace(annotation=each.empty)}{where}"


def command_facts(command=None, path="vidcite"):
    command = command or get_command(app)
    yield f"{path} requires {[each.opts[0] for each in command.params if each.required]}"
    for each in command.params:
        yield from (f"{path} takes {flag}, by default {each.default!r}" for flag in each.opts)
        yield from (f"{path} {each.opts[0]} may be {choice}" for choice in _choices(each.type_descriptor.annotation))
        if each.envvar:
            yield f"{path} reads {each.envvar}"
    for name, child in getattr(command, "commands", {}).items():
        yield from command_facts(child, f"{path} {name}")


def _choices(annotation):
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    return [annotation] if isinstance(annotation, str) else [c for each in get_args(annotation) for c in _choices(each)]


def setting_names():
    return [field.validation_alias or f"VIDCITE_{name.upper()}" for name, field in Settings.model_fields.items()]


def openapi_facts(node=None, path=""):
    node = create_app(open_core()).openapi() if node is None else node
    if isinstance(node, dict) and node:
        for key, value in node.items():
            if key not in _PROSE or path.endswith("properties"):
                yield from openapi_facts("null" if value is None else value, f"{path} {key}".strip())
    elif isinstance(node, list) and node and not path.endswith("required"):
        for item in node:
            label = item.get("name") or item.get("type", "") if isinstance(item, dict) else ""
            yield from openapi_facts(item, f"{path}[{label}]")
    else:
        yield f"{path}: {node}"


SURFACES = {"python": python_facts, "commands": command_facts, "settings": setting_names, "openapi": openapi_facts}


def pin_file(name):
    return Path(__file__).parent / "pinned" / f"{name}.txt"


def pinned(name):
    return set(pin_file(name).read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    for surface, facts in SURFACES.items():
        pin_file(surface).touch()
        pin_file(surface).write_text("".join(f"{fact}\n" for fact in sorted({*pinned(surface), *facts()})), "utf-8")
