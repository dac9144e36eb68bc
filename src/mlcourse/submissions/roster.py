"""The class as the LMS's grade files list it, and whose work each submission is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mlcourse.course import Course
from mlcourse.lms import SYSTEMS
from mlcourse.lms.gradefile import GradeFile
from mlcourse.lms.interface import Person
from mlcourse.submissions.receipts import Receipt


@dataclass(frozen=True)
class Roster:
    lms: str = ""
    people: Mapping[str, Person] = field(default_factory=dict)
    complete: bool = False  # It was given as the whole class, so anyone else is a stranger.
    former_due: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # From earlier files.

    def updated(self, file: GradeFile, complete: bool) -> Roster:
        """Return the roster after reading a file that lists the whole class, or perhaps a part."""
        earlier = self.people if self.lms in ("", file.lms.name) else {}
        former = {
            id_: tuple(sorted({*self.former_due.get(id_, ()), *person.due}))
            for id_, person in earlier.items()
        }
        people = file.people if complete else {**earlier, **file.people}
        former_due = {id_: times for id_, times in former.items() if times}
        return Roster(file.lms.name, people, complete or self.complete, former_due)


@dataclass(frozen=True)
class Authors:
    """The people on the roster whom one submission is from."""

    people: tuple[Person, ...] = ()
    is_group: bool = False
    candidates: tuple[Person, ...] = ()  # Namesakes, between whom a person must decide.


def roster_file(course: Course, name: str) -> Path:
    return course.facts(name) / "roster.json"


def find_authors(roster: Roster, receipts: Iterable[Receipt]) -> dict[str, Authors]:
    """Return the authors of each owner's work."""
    groups = _grouped(roster.people.values(), lambda person: _letters(person.group))
    namesakes = _grouped(roster.people.values(), lambda person: _name_key(person.name))
    found: dict[str, Authors] = {}
    by_login: dict[str, str] = {}
    by_id: list[Receipt] = []
    by_name: list[Receipt] = []
    for receipt in receipts:
        found[receipt.owner] = Authors()
        if not receipt.lms:
            by_login[receipt.spelled or receipt.owner] = receipt.owner
        elif roster.lms not in ("", receipt.lms):
            continue
        elif receipt.members:
            listed = match_ids(receipt.members, roster.people).values()
            found[receipt.owner] = Authors(tuple(roster.people[id_] for id_ in listed), True)
        elif members := groups.get(_letters(receipt.name)):
            found[receipt.owner] = Authors(tuple(members), True)
        else:
            (by_id if SYSTEMS[receipt.lms].lists_download_ids else by_name).append(receipt)

    ids = match_ids([receipt.spelled or receipt.owner for receipt in by_id], roster.people)
    for receipt in by_id:
        person = roster.people.get(ids.get(receipt.spelled or receipt.owner, ""))
        if person and SYSTEMS[receipt.lms].could_be(receipt.name, person):
            found[receipt.owner] = Authors((person,))
    claims = Counter(_name_key(receipt.name) for receipt in by_name)
    for receipt in by_name:
        people = tuple(namesakes.get(_name_key(receipt.name), ()))
        sure = len(people) == claims[_name_key(receipt.name)] == 1
        found[receipt.owner] = Authors(people) if sure else Authors(candidates=people)
    for login, person in _match_logins(by_login, roster.people.values()).items():
        found[by_login[login]] = Authors((person,))
    return found


def match_ids(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Return each of our ids that has a counterpart among theirs, with that counterpart.

    Case and leading zeros are ignored, except where they are all that tells two students apart.
    """
    our_count, their_count = Counter(map(_bare, ours)), Counter(map(_bare, theirs))
    their_id = {_bare(student): student for student in theirs}
    matches = {}
    for student in ours:
        if our_count[_bare(student)] == their_count[_bare(student)] == 1:
            matches[student] = their_id[_bare(student)]
        elif student in theirs:
            matches[student] = student
    return matches


def _match_logins(logins: Collection[str], people: Iterable[Person]) -> dict[str, Person]:
    """Match by id, login or address. The column that fits the most students is asked first."""
    columns: dict[str, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
    for person in people:
        for column, value in {"id": person.id, **person.aliases}.items():
            columns[column][value].append(person)
            if "@" in value:
                columns[f"{column} before @"][value.partition("@")[0]].append(person)
    fits = []
    for values in columns.values():
        pairs = match_ids(logins, values.keys() - {""}).items()
        fits.append({login: values[value][0] for login, value in pairs if len(values[value]) == 1})
    found: dict[str, Person] = {}
    for fit in sorted(fits, key=len, reverse=True):
        found = fit | found
    return found


def _grouped(people: Iterable[Person], key: Callable[[Person], str]) -> dict[str, list[Person]]:
    found = defaultdict(list)
    for person in people:
        if key(person):
            found[key(person)].append(person)
    return found


def _bare(student: str) -> str:
    return student.lstrip("0").casefold()


def _letters(name: str) -> str:
    """Return a name without the spaces and signs that an LMS drops from a file's name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def _name_key(name: str) -> str:
    """Return the same for "Doe, Jane" and "Jane Doe"."""
    last, _, first = name.partition(",")
    return _letters(first + last)
