"""Due times, extensions and the penalty for late work."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from mlcourse.errors import UsageError
from mlcourse.times import EXAMPLE, read_time, read_zone

_KEYS = (
    "due",
    "timezone",
    "penalty_per_day",
    "max_penalty",
    "grace_minutes",
    "extensions",
    "handed_in",
)
_DAY = 24 * 60 * 60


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
    handed_in: Mapping[str, datetime] = field(default_factory=dict)  # Times that no file gives.

    @classmethod
    def from_config(cls, assignment: str, raw: Mapping[str, Any]) -> Deadline:
        """Return the deadline that an assignment's settings describe, or raise UsageError."""
        try:
            _check_keys(raw)
            zone = read_zone(raw["timezone"], "'timezone'")
            due = _read_setting(raw["due"], zone, "'due'")
            return cls(
                due=due,
                zone=zone,
                penalty_per_day=_read_amount(raw, "penalty_per_day", default=0, most=100),
                max_penalty=_read_amount(raw, "max_penalty", default=100, most=100),
                grace_minutes=_read_amount(raw, "grace_minutes", default=0, most=7 * 24 * 60),
                extensions=_read_extensions(raw, due, zone),
                handed_in=_read_times(raw, "handed_in", zone),
            )
        except UsageError as error:
            raise UsageError(f"The deadline of {assignment}: {error}") from None

    def due_for(self, ids: Iterable[str]) -> datetime:
        """Return when the work is due for someone who is known by these ids."""
        return max(self.extensions.get(student, self.due) for student in ids)

    def read_time(self, text: str) -> datetime:
        """Return the moment that `text` names; without a zone, it is in the deadline's zone."""
        return read_time(text, self.zone)

    def seconds_late(self, due: datetime, submitted: datetime) -> float:
        """Return the whole seconds since the last one that was on time; 0 within the grace period.

        A due time of 23:59 includes 23:59:59, so work that arrives at midnight is 1 second late.
        """
        last_second = due.replace(second=due.second or 59, microsecond=0)
        late = (submitted.replace(microsecond=0) - last_second).total_seconds()
        return late if late > 60 * self.grace_minutes else 0.0

    def penalty(self, seconds_late: float) -> float:
        """Return the fraction of the maximum score that is lost, from 0 to 1."""
        days = math.ceil(max(0, seconds_late) / _DAY)
        return min(days * self.penalty_per_day, self.max_penalty) / 100


def _check_keys(raw: object) -> None:
    example = f"{{'due': {EXAMPLE}, 'timezone': 'America/Chicago'}}"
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


def _read_extensions(raw: Mapping[str, Any], due: datetime, zone: ZoneInfo) -> dict[str, datetime]:
    extensions = _read_times(raw, "extensions", zone)
    for student, extended in extensions.items():
        if extended < due:
            raise UsageError(
                f"'extensions' for {student} is '{extended:%Y-%m-%d %H:%M}', before 'due'. "
                "Give a later time."
            )
    return extensions


def _read_times(raw: Mapping[str, Any], key: str, zone: ZoneInfo) -> dict[str, datetime]:
    """Return the setting's time for each student."""
    times = raw.get(key, {})
    if not isinstance(times, Mapping):
        raise UsageError(f"'{key}' is {times!r}. Write it like {{'48211': {EXAMPLE}}}.")
    return {
        str(student).strip(): _read_setting(value, zone, f"'{key}' for {student}")
        for student, value in times.items()
    }


def _read_setting(value: object, zone: ZoneInfo, setting: str) -> datetime:
    if not isinstance(value, str | date):
        raise UsageError(f"{setting} is {value!r}. Give a date and time in quotes, as {EXAMPLE}.")
    try:
        return read_time(str(value), zone)
    except UsageError as error:
        raise UsageError(f"in {setting}, {error}") from None
