"""Lay out our course in a new folder, or update an earlier copy without losing an edit."""

from dataclasses import dataclass, field
from pathlib import Path

import mlcourse
from mlcourse.authoring.freshness import generated_files
from mlcourse.authoring.init_record import read_record, write_record
from mlcourse.configuration import CONFIG_FILE
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files, digest, read_tree, write_tree, write_whole

COURSE_FILES = ("grader_config.py", CONFIG_FILE, "autograded/README.md", ".gitignore")


@dataclass(frozen=True)
class Initialised:
    home: Path  # Where our files are.
    is_new: bool
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # The instructor's own, or edited by them.


def init_course(target: Path) -> Initialised:
    is_new = not (target / CONFIG_FILE).is_file()
    if is_new and (target.is_file() or any(target.glob("[!.]*"))):
        raise UsageError(f"{target} is neither a course nor an empty folder. Choose another.")
    done, record = Initialised(_home(), is_new), read_record(target)
    ours = {file: (done.home / file).read_bytes() for file in COURSE_FILES}
    arriving = []
    for name in sorted(folder.name for folder in done.home.glob("release/*/")):
        files = _files_of_assignment(done.home, name)
        if record.keys() & files.keys():
            ours |= files
        elif (target / "source" / name).exists():  # The instructor's own has the same name.
            done.kept.append(f"source/{name}/")
        else:
            ours |= files
            arriving.append(name)
    for file in sorted(ours.keys() | record.keys()):
        _bring_in(target, file, ours.get(file), record, done)
    write_record(target, record)
    for name in arriving:
        _add_generated_files(Course.find(target), name, read_tree(done.home / "release" / name))
    return done


def _home() -> Path:
    """Return the copy of the course in the installed package, or else the checkout that runs."""
    package = Path(mlcourse.__file__).parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent.parent


def _files_of_assignment(home: Path, name: str) -> Files:
    source = read_tree(home / "source" / name)
    files = {f"source/{name}/{f}": source[f] for f in source.keys() - set(generated_files(name))}
    tasks = read_tree(home / "solutions" / f"{name}_tasks")
    files |= {f"solutions/{name}_tasks/{file}": content for file, content in tasks.items()}
    for file in (f"solutions/{name}.py", f"examples/{name}.toml"):
        if (home / file).is_file():
            files[file] = (home / file).read_bytes()
    return files


def _bring_in(
    target: Path, file: str, ours: bytes | None, record: dict[str, str], done: Initialised
) -> None:
    """Make the file as we have it, unless the instructor has edited or deleted it."""
    path = target / file
    theirs = path.read_bytes() if path.is_file() else None
    if theirs != ours:
        if (None if theirs is None else digest(theirs)) != record.get(file):
            if theirs is not None and ours is not None:
                done.kept.append(file)
            return
        if ours is None:
            path.unlink()
            done.removed.append(file)
        else:
            write_whole(path, ours)
            (done.added if theirs is None else done.updated).append(file)
    if ours is None:
        record.pop(file, None)
    else:
        record[file] = digest(ours)


def _add_generated_files(course: Course, name: str, release: Files) -> None:
    """Write the release, and the files that `build` puts beside the source, which git lacks."""
    write_tree(course.release(name), release)
    write_tree(course.source(name), {file: release[file] for file in generated_files(name)})
