"""The files of `facts/`: typed JSON that says which format it is in."""

from pathlib import Path

import msgspec

from mlcourse.errors import UsageError
from mlcourse.files import write_tree

FORMAT = 2


class _Envelope(msgspec.Struct):
    format: int
    content: msgspec.Raw


def read_fact[T](path: Path, kind: type[T]) -> T | None:
    """Return what the file holds, or None if there is no such file."""
    try:
        envelope = msgspec.json.decode(path.read_bytes(), type=_Envelope)
        if envelope.format > FORMAT:
            raise UsageError(f"{path} was written by a later mlcourse. Upgrade this one.")
        return msgspec.json.decode(envelope.content, type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise UsageError(
            f"{path} is damaged ({error}). Put back a copy of it, or move it away and grade "
            "the downloads again, oldest first."
        ) from None


def write_fact(path: Path, content: object) -> None:
    text = msgspec.json.format(
        msgspec.json.encode({"format": FORMAT, "content": content}), indent=1
    )
    write_tree(path.parent, {path.name: text})
