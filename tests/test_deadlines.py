"""Deadlines in Chicago, where 2027's clocks go forward on 14 March and back on 7 November."""

from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.deadlines import Deadline
from mlcourse.errors import UsageError

DUE = datetime(2027, 2, 6, 5, 59, tzinfo=UTC)
DAY = 24 * 60 * 60


def deadline(**raw: Any) -> Deadline:
    defaults = {"due": "2027-02-05 23:59", "timezone": "America/Chicago"}
    return Deadline.from_config("hw02", defaults | raw)


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-06 05:59:00.000000 UTC\n",
        "2027-02-06T05:59:00Z",
        "2027-02-06 00:59:00 -0500",
        "2027-02-06 02:59:00.000000 -03",
        "2027-02-06 08:59 UTC+3",
        "2027-02-06 06:59:00 Europe/Berlin",
        "2027-02-06 00:59 America/Port-au-Prince",
        "2027-02-05 23:59",
        "Friday, 5 February 2027, 11:59 PM",
        "Friday, February 5, 2027, 11:59\u202fpm",
    ],
)
def test_one_moment_is_read_in_many_spellings(text: str) -> None:
    assert deadline().read_time(text) == DUE


def test_a_day_above_twelve_is_not_ambiguous() -> None:
    assert deadline().read_time("25/02/2027 10:00") == datetime(2027, 2, 25, 16, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2027 23:59", "day or the month may come first"),
        ("1.2.2027 23:59", "day or the month may come first"),
        ("01 02 2027 23:59", "day or the month may come first"),
        ("2027-06-05 23:59 CDT", "abbreviations"),
        ("2027-02-05 23:59 IST", "abbreviations"),
        ("2027-11-07 01:30", "occurs twice.*-0500 or -0600"),
        ("2027-03-14 02:30", "never occurs"),
        ("2027-02-05", "no time of day"),
        ("5 February 23:59", "no year"),
        ("27-02-05 23:59", "no year"),
        ("February 2027 23:59", "lacks the day"),
        ("Monday, 5 February 2027, 11:59 PM", "is a Friday"),
        ("2027-02-05 23:59 Mars/Olympus", "no known zone"),
        ("2027-02-05 23:59 +9900", "not a date"),
        ("Freitag, 5. Februar 2027, 23:59", "not a date"),
        ("", "not a date"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_cause(text: str, cause: str) -> None:
    with pytest.raises(UsageError, match=cause):
        deadline().read_time(text)
    with pytest.raises(UsageError, match=f"hw02: in 'due', .*{cause}"):
        deadline(due=text)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"penalty": 10}, "'penalty' is not a setting.*penalty_per_day"),
        ({"timezone": "EST"}, "'timezone' is 'EST'"),
        ({"timezone": "America"}, "no known zone"),
        ({"timezone": None}, "'timezone' is None"),
        ({"due": 5}, "'due' is 5"),
        ({"due": date(2027, 2, 5)}, "no time of day"),
        ({"penalty_per_day": "10%"}, "'penalty_per_day' is '10%'"),
        ({"max_penalty": 150}, "from 0 to 100"),
        ({"grace_minutes": True}, "'grace_minutes' is True"),
        ({"extensions": ["7"]}, "'extensions' is"),
        ({"extensions": {"7": "2027-02-01 12:00"}}, "for 7 .* before 'due'"),
    ],
)
def test_a_wrong_setting_is_named(raw: dict[str, Any], cause: str) -> None:
    with pytest.raises(UsageError, match=f"hw02: .*{cause}"):
        deadline(**raw)


def test_the_zone_is_required() -> None:
    with pytest.raises(UsageError, match="'timezone' is missing"):
        Deadline.from_config("hw02", {"due": "2027-02-05 23:59"})


@pytest.mark.parametrize(
    ("after_due", "lost"),
    [(-5, 0), (59.999, 0), (60, 0.1), (DAY + 59.999, 0.1), (DAY + 60, 0.2), (9 * DAY, 0.25)],
)
def test_each_started_day_costs_up_to_the_cap(after_due: float, lost: float) -> None:
    rule = deadline(penalty_per_day=10, max_penalty=25)

    assert (
        rule.penalty(rule.seconds_late(rule.due_for(["7"]), DUE + timedelta(seconds=after_due)))
        == lost
    )


def test_there_is_no_penalty_by_default() -> None:
    assert deadline().penalty(3 * DAY) == 0


def test_grace_forgives_but_does_not_move_the_deadline() -> None:
    rule = deadline(grace_minutes=10)

    assert rule.seconds_late(rule.due_for(["7"]), rule.read_time("2027-02-06 00:09:59")) == 0
    assert rule.seconds_late(rule.due_for(["7"]), rule.read_time("2027-02-06 00:10:00")) == 601


def test_an_extension_is_for_one_student() -> None:
    rule = deadline(extensions={48211: "2027-02-07 23:59"})

    assert rule.due_for(["48211"]) == DUE + timedelta(days=2)
    assert rule.seconds_late(rule.due_for(["48211"]), DUE + timedelta(days=1)) == 0
    assert rule.seconds_late(rule.due_for(["48212"]), DUE + timedelta(days=1)) == DAY - 59


def test_the_hour_that_clocks_skip_is_not_lateness() -> None:
    rule = deadline(due="2027-03-13 23:59")
    submitted = datetime(2027, 3, 14, 23, 59, 59, tzinfo=ZoneInfo("America/Chicago"))

    assert rule.seconds_late(rule.due_for(["7"]), submitted) == 23 * 60 * 60


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.integers(60, 400 * DAY),
    st.sampled_from(["UTC", "America/Chicago", "Asia/Kathmandu", "Australia/Lord_Howe"]),
)
def test_lateness_does_not_depend_on_the_zone_of_the_timestamp(seconds: int, zone: str) -> None:
    rule = deadline()
    stamp = (DUE + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone))

    assert (
        rule.seconds_late(rule.due_for(["7"]), rule.read_time(f"{stamp:%Y-%m-%d %H:%M:%S %z}"))
        == seconds - 59
    )
