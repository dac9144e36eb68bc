"""Due times, extensions and the penalty for late work."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from mlcourse.errors import UsageError

_KEYS = ("due", "timezone", "penalty_per_day", "max_penalty", "grace_minutes", "extensions")
_EXAMPLE = "'2027-02-05 23:59'"
_DAY = 24 * 60 * 60
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_ZONE_NAME = re.compile(r"\s([A-Za-z]+(?:/[A-Za-z][\w+-]*)+)$")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)[ ./-]+(\d\d?)[ ,./-]+\d{4}")


@dataclass(frozen=True)
class Deadline:
    """When an assignment is due and what lateness costs.

    Every time it returns has a fixed UTC offset, because Python ignores daylight saving when it
    compares or subtracts two times that share a named zone.
    """

    due: datetime
    zone: ZoneInfo
    penalty_per_day: float = 0  # Percent of the maximum score, for each started 24 hours.
    max_penalty: float = 100  # Percent of the maximum score.
    grace_minutes: float = 0
    extensions: Mapping[str, datetime] = field(default_factory=dict)

    @classmethod
    def from_config(cls, assignment: str, raw: Mapping[str, Any]) -> "Deadline":
        """Return the deadline that an assignment's settings describe, or raise UsageError."""
        try:
            _check_keys(raw)
            zone = _read_zone(raw["timezone"], "'timezone'")
            due = _read_setting(raw["due"], zone, "'due'")
            return cls(
                due=due,
                zone=zone,
                penalty_per_day=_read_amount(raw, "penalty_per_day", default=0, most=100),
                max_penalty=_read_amount(raw, "max_penalty", default=100, most=100),
                grace_minutes=_read_amount(raw, "grace_minutes", default=0, most=7 * 24 * 60),
                extensions=_read_extensions(raw.get("extensions", {}), due, zone),
            )
        except UsageError as error:
            raise UsageError(f"The deadline of {assignment}: {error}") from None

    def due_for(self, student: str) -> datetime:
        return self.extensions.get(student, self.due)

    def read_time(self, text: str) -> datetime:
        """Return the moment that `text` names; without a zone, it is in the deadline's zone."""
        return _read_time(text, self.zone)

    def seconds_late(self, student: str, submitted: datetime) -> float:
        """Return the whole seconds since the last one that was on time; 0 within the grace period.

        A due time of 23:59 includes 23:59:59, so work that arrives at midnight is 1 second late.
        """
        due = self.due_for(student)
        last_second = due.replace(second=due.second or 59, microsecond=0)
        late = (submitted.replace(microsecond=0) - last_second).total_seconds()
        return late if late > 60 * self.grace_minutes else 0.0

    def penalty(self, seconds_late: float) -> float:
        """Return the fraction of the maximum score that is lost, from 0 to 1."""
        days = math.ceil(max(0, seconds_late) / _DAY)
        return min(days * self.penalty_per_day, self.max_penalty) / 100


def _check_keys(raw: object) -> None:
    example = f"{{'due': {_EXAMPLE}, 'timezone': 'America/Chicago'}}"
    if not isinstance(raw, Mapping):
        raise UsageError(f"{raw!r} is not a dictionary. Write it like {example}.")
    for key in raw:
        if key not in _KEYS:
            raise UsageError(f"{key!r} is not a setting. Use one of: {', '.join(_KEYS)}.")
    for key in ("due", "timezone"):
        if key not in raw:
            raise UsageError(f"'{key}' is missing. Add it, as in {example}.")


def _read_amount(raw: Mapping[str, Any], key: str, default: float, most: float) -> float:
    value = raw.get(key, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise UsageError(f"'{key}' is {value!r}. Give a number from 0 to {most}, without quotes.")
    return value


def _read_extensions(raw: object, due: datetime, zone: ZoneInfo) -> dict[str, datetime]:
    if not isinstance(raw, Mapping):
        raise UsageError(f"'extensions' is {raw!r}. Write it like {{'48211': {_EXAMPLE}}}.")
    extensions = {}
    for student, value in raw.items():
        setting = f"'extensions' for {student}"
        extended = _read_setting(value, zone, setting)
        if extended < due:
            raise UsageError(f"{setting} is '{value}', before 'due'. Give a later time.")
        extensions[str(student).strip()] = extended
    return extensions


def _read_setting(value: object, zone: ZoneInfo, setting: str) -> datetime:
    if not isinstance(value, str | date):
        raise UsageError(f"{setting} is {value!r}. Give a date and time in quotes, as {_EXAMPLE}.")
    try:
        return _read_time(str(value), zone)
    except UsageError as error:
        raise UsageError(f"in {setting}, {error}") from None


def _read_zone(name: object, subject: str) -> ZoneInfo:
    remedy = "Give an IANA name, such as 'America/Chicago' or 'UTC'."
    if isinstance(name, str) and name.isupper() and name not in ("UTC", "GMT") and "/" not in name:
        raise UsageError(f"{subject} is '{name}', and abbreviations are ambiguous. {remedy}")
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"{subject} is {name!r}, which is no known zone. {remedy}") from None


def _read_time(text: str, zone: ZoneInfo) -> datetime:
    text = " ".join(text.lstrip("\ufeff").split())
    named = _ZONE_NAME.search(text)
    moment = _parse(text[: named.start()] if named else text)
    if moment.tzinfo is None:
        its_zone = _read_zone(named[1], f"The zone of '{text}'") if named else zone
        moment = _localise(moment, its_zone, text)
    local = moment.astimezone(zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta(), local.tzname() or ""))


def _parse(text: str) -> datetime:
    """Return the date and time in `text`, refusing all that dateutil would have to guess."""

    def refuse(cause: str) -> UsageError:
        return UsageError(f"'{text}' {cause}. Write it like {_EXAMPLE}.")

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
    except (ValueError, ArithmeticError):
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
