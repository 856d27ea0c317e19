"""Pydantic's validation errors in plain words, by field."""

from collections.abc import Iterable, Mapping
from typing import Any

_DATE = "must be a date, such as 2024-03-09"
_WORDINGS = {
    "missing": "is missing",
    "string_type": "must be text",
    "string_too_short": "can't be empty",
    "string_too_long": "can have at most {max_length:,} characters",
    "too_long": "can have at most {max_length:,} entries",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "literal_error": "must be {expected}",
    "json_invalid": "is not valid JSON",
    "model_attributes_type": "must be a JSON object",
    "date": _DATE,
    "datetime": _DATE,
    "uuid": "must be an id, as listings give them",
    "int": "must be a whole number",
    "float": "must be a number",
    "bool": "must be true or false",
}
_LABELS = {"recorded_at": "date", "youtube_url": "YouTube link", "body": "request's body"}


def by_field(errors: Iterable[Mapping[str, Any]], whole: str = "value") -> dict[str, str]:
    """A sentence for each field that is wrong. `whole` names what an error with no field is about."""
    found: dict[str, str] = {}
    for error in errors:
        names = [each for each in error["loc"] if isinstance(each, str)]
        field = names[-1] if names else whole
        label = _LABELS.get(field, field.replace("_", " "))
        in_a_list = len(names) > 0 and isinstance(error["loc"][-1], int) and error["type"] != "json_invalid"
        wording = _WORDINGS.get(error["type"]) or _WORDINGS.get(error["type"].partition("_")[0])
        fault = wording.format(**error.get("ctx", {})) if wording else f"can't be used: {_reason(error)}"
        found.setdefault(field, f"{'An entry in the' if in_a_list else 'The'} {label} {fault}.")
    return found


def _reason(error: Mapping[str, Any]) -> str:
    return str(error.get("ctx", {}).get("error", error["msg"])).rstrip(".")
