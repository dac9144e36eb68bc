"""Open the zips in which a student packed their work. A zip of data stays as it is."""

import io
import zipfile

from mlcourse.files import Files
from mlcourse.notes import Finding, Ungradable, note
from mlcourse.repair.reading import looks_like_notebook
from mlcourse.submissions.collect import WORK
from mlcourse.submissions.listing import UNREADABLE, Allowance, list_zip, read_items

DEEPEST_ZIP = 3


def unzip_work(files: Files, allowance: Allowance) -> Files:
    """Return the files, and below the name of each zip that may hold work, what it holds."""
    files, counted, newest = dict(files), dict(files), list(files)
    for depth in range(DEEPEST_ZIP + 1):
        has_notebook = any(looks_like_notebook(name, files[name]) for name in files)
        zips, newest = [name for name in newest if name.lower().endswith(".zip")], []
        for name in zips:
            if allowance.is_supplied(name, len(files[name])):
                continue
            try:
                archive = zipfile.ZipFile(io.BytesIO(files[name]))
            except UNREADABLE:
                continue  # It is reported if there is nothing else to grade.
            inside = {f"{name}/{item.path}": item for item in list_zip(archive)}
            if has_notebook and not any(WORK.search(item.path.name) for item in inside.values()):
                continue
            if depth == DEEPEST_ZIP:
                raise Ungradable(note(Finding.NESTED_ZIPS, DEEPEST_ZIP))
            del counted[name]
            unpacked = read_items(inside, allowance, used=counted)
            files, counted, newest = files | unpacked, counted | unpacked, [*newest, *unpacked]
    return files
