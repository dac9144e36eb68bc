"""Read a date and time as people write it, and refuse all that would have to be guessed."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from mlcourse.errors import UsageError

EXAMPLE = "'2027-02-05 23:59'"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_ZONE_NAME = re.compile(r"\s([A-Za-z]+(?:/[A-Za-z][\w+-]*)+)$")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)[ ./-]+(\d\d?)[ ,./-]+\d{4}")


def read_zone(name: object, subject: str) -> ZoneInfo:
    remedy = "Give an IANA name, such as 'America/Chicago' or 'UTC'."
    if isinstance(name, str) and name.isupper() and name not in ("UTC", "GMT") and "/" not in name:
        raise UsageError(f"{subject} is '{name}', and abbreviations are ambiguous. {remedy}")
    try:
        return ZoneInfo(str(name))
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise UsageError(f"{subject} is {name!r}, which is no known zone. {remedy}") from None


def read_time(text: str, zone: ZoneInfo) -> datetime:
    """Return the moment that `text` names, with a fixed offset. `zone` is for text with none."""
    text = " ".join(text.lstrip("\ufeff").split())
    named = _ZONE_NAME.search(text)
    moment = _parse(text[: named.start()] if named else text)
    if moment.tzinfo is None:
        its_zone = read_zone(named[1], f"The zone of '{text}'") if named else zone
        moment = _localise(moment, its_zone, text)
    local = moment.astimezone(zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta(), local.tzname() or ""))


def _parse(text: str) -> datetime:
    """Return the date and time in `text`, refusing all that dateutil would have to guess."""

    def refuse(cause: str) -> UsageError:
        return UsageError(f"'{text}' {cause}. Write it like {EXAMPLE}.")

    def fixed_offset(abbreviation: str | None, seconds: int | None) -> tzinfo | None:
        if abbreviation and seconds is None:
            raise UsageError(
                f"'{text}' names its zone as {abbreviation}, and abbreviations are ambiguous. "
                "Use UTC, an offset such as -0500, or a name such as America/Chicago."
            )
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    # dateutil would read UTC+3 as three hours behind UTC.
    plain = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", "", text)
    try:
        # Whatever the text leaves out comes from the default, so two defaults expose it.
        moment, other = (
            parser.parse(plain, default=default, tzinfos=fixed_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except ValueError, ArithmeticError:
        raise refuse("is not a date and time in English") from None
    numeric = _YEAR_LAST.search(text)
    if numeric and len({int(numeric[1]), int(numeric[2])} & set(range(1, 13))) == 2:
        raise refuse("is ambiguous: either the day or the month may come first")
    if moment.year != other.year or str(moment.year) not in text or not 1970 <= moment.year < 3000:
        raise refuse("has no year of four digits from 1970 on")
    if moment != other:
        raise refuse("lacks the day or the month")
    if not re.search(r"\d:\d\d|\d ?[ap]\.?m\b|\dT\d{4}", text, re.IGNORECASE):
        raise refuse("has no time of day")
    weekday = re.search(rf"\b({'|'.join(_WEEKDAYS)})", text.lower())
    if weekday and _WEEKDAYS.index(weekday[1]) != moment.weekday():
        raise refuse(f"names the wrong weekday: that date is a {moment:%A}")
    return moment


def _localise(naive: datetime, zone: ZoneInfo, text: str) -> datetime:
    before, after = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if before.timestamp() < after.timestamp():
        raise UsageError(
            f"'{text}' occurs twice in {zone.key}, because the clocks go back. "
            f"Add the offset that you mean: {before:%z} or {after:%z}."
        )
    if before.timestamp() > after.timestamp():
        raise UsageError(
            f"'{text}' never occurs in {zone.key}, because the clocks go forward. "
            "Give a time before or after the change."
        )
    return before
