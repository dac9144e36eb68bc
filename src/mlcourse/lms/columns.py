"""Find an assignment's column in a grade file that has one for every assignment."""

import re
from collections.abc import Mapping, Sequence

from mlcourse.errors import UsageError
from mlcourse.lms.interface import Column
from mlcourse.lms.sheet import Sheet, fold


def choose_column(
    sheet: Sheet, names: Mapping[int, str], titles: Sequence[str], wanted: str | None
) -> int:
    """Return the index of the one fitting column. `names` has the assignment of each, by index."""
    headers = sheet.header.cells
    if not names:
        raise UsageError(
            f"{sheet.path} has no assignment columns that take points. "
            "Publish the assignment in your LMS, then download the file again."
        )
    if wanted is None:
        fits = [index for index in names if _names_assignment(names[index], titles)]
    else:
        fits = [i for i in names if fold(wanted) in (fold(headers[i]), fold(names[i]))]
    if len(fits) == 1:
        return fits[0]
    sought = " or ".join(f"'{title}'" for title in (titles if wanted is None else [wanted]))
    raise UsageError(
        f"{'Several columns' if fits else 'No assignment column'} of {sheet.path} "
        f"{'fit' if fits else 'fits'} {sought}. Name one of these with --column:"
        + "".join(f"\n  {headers[index]}" for index in fits or names)
    )


def column_with_points_in_header(
    sheet: Sheet, pattern: re.Pattern[str], titles: Sequence[str], wanted: str | None
) -> Column:
    """Return the fitting column, where `pattern` finds a header's assignment and its points."""
    headers = enumerate(sheet.header.cells)
    matches = {index: match for index, text in headers if (match := pattern.match(text))}
    index = choose_column(sheet, {i: match[1] for i, match in matches.items()}, titles, wanted)
    header = sheet.header.at(index)
    maximum = sheet.maximum(sheet.header, matches[index][2], f"the maximum of '{header}'")
    return Column(index, header, maximum)


def _names_assignment(header: str, titles: Sequence[str]) -> bool:
    """Return whether a header has the kind and number of a title, as "HW 2" has of "hw02".

    More may follow if it is a subtitle or comes from a title, but "HW 2b" and "HW 2 quiz" differ.
    """
    label, rest = _split_title(header)
    known = [_split_title(title) for title in titles]
    if not label or label not in [their_label for their_label, _ in known]:
        return False
    their_words = [_words(their_rest) for _, their_rest in known]
    words = _words(rest)
    is_subtitle = re.match(r"\s*(:|[-\u2013\u2014]\s)\s*[^\W\d]", rest) is not None
    return is_subtitle or not words or any(words == theirs[: len(words)] for theirs in their_words)


def _split_title(title: str) -> tuple[str, str]:
    """Return a title's label up to its first number, such as "hw2", and the text after that."""
    head, *tail = re.split(r"0*([0-9]+)", fold(title), maxsplit=1)
    number, rest = tail or ("", "")
    return "".join(_words(head)).replace("homework", "hw") + number, rest


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
