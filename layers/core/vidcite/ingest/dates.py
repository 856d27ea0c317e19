"""Dates as people and meeting apps write them in the names of files and folders, and at the top of a transcript.

dateutil's fuzzy parser would find a date in "Lecture 3" or "1280x720", so only these forms count.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio",
    "february feb februar février febrero fevereiro febbraio",
    "march mar märz mars marzo março",
    "april apr avril abril aprile",
    "may mai mayo maio maggio",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>19[5-9][0-9]|20[0-9]{2})"
_MONTH = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
_TIME = (
    r"(?:(?:,? (?:at )?|[T_-])(?P<hour>[01]?[0-9](?=[:._-])|[01][0-9]|2[0-3])(?P<mark>[:._-]?)(?P<minute>[0-5][0-9])"
    r"(?:(?P=mark)(?P<second>[0-5][0-9])[0-9]{0,3})?(?![0-9])(?:\s?(?P<half>[ap])m\b)?"
    r"(?: ?(?P<zone>GMT|UTC|Z\b)(?:(?P<offset>[-+][0-9]{1,2})(?:[:_]?(?P<past>[0-5][0-9]))?(?![0-9]))?)?)?"
)
_UTC_PREFIX = r"(?P<prefix>GMT|PXL_)?"  # Zoom's cloud and Pixel phones name files in UTC.
_FORMS = [
    re.compile(rf"{_UTC_PREFIX}(?<![0-9]){form}(?![0-9]){_TIME}", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-_./ 年](?P<month>[0-9]{{1,2}})[-_./ 月](?P<day>[0-9]{{1,2}})日?",
        rf"{_YEAR}(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})",
        rf"{_MONTH}[ _-]{_DAY},?[ _-]{_YEAR}",
        rf"{_DAY}[ _-]?(?:de |of )?{_MONTH},?[ _-]?(?:de )?{_YEAR}",
        rf"(?P<one>[0-9]{{1,2}})(?P<joint>[-_./])(?P<other>[0-9]{{1,2}})(?P=joint){_YEAR}",
    )
]


def date_in(text: str) -> datetime | None:
    """The first that can be read in only one way. A time with no zone is kept as written, as if in UTC.

    One that is stated in UTC tells nothing of where it was, so it is given in this computer's zone.
    """
    for found in (found for form in _FORMS for found in form.finditer(text)):
        if len(readings := _readings(found.groupdict())) == 1:
            return readings.pop()
    return None


def ambiguous_date_in(text: str) -> str | None:
    """Such as 03-04-2026, which is in March or in April."""
    return next((found[0] for found in _FORMS[-1].finditer(text) if len(_readings(found.groupdict())) > 1), None)


def _readings(parts: dict[str, str | None]) -> set[datetime]:
    def number(name: str) -> int:
        return _MONTHS.get((parts.get(name) or "").lower()) or int(parts.get(name) or 0)

    readings = set()
    for month, day in [("one", "other"), ("other", "one")] if "one" in parts else [("month", "day")]:
        with suppress(ValueError):  # No such day.
            hour = number("hour") % 12 + 12 * (parts["half"] in ("p", "P")) if parts["half"] else number("hour")
            offset = timedelta(hours=number("offset"), minutes=number("past") * (-1 if number("offset") < 0 else 1))
            time = hour, number("minute"), number("second")
            written = datetime(number("year"), number(month), number(day), *time, tzinfo=timezone(offset))
            is_utc = parts["hour"] and (parts["prefix"] or parts["zone"]) and not parts["offset"]
            readings.add(written.astimezone() if is_utc and written.year > 1970 else written)
    return readings
