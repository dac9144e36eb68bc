"""Rebuild a cell's outputs from an untrusted reply, as text and pictures that no browser runs."""

import re
from typing import Any

from mlcourse.engine.job import Output, error_output

BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
MOST_ERRORS = 10  # For one cell.
PICTURES = ("image/png", "image/jpeg")


def safe_bundle(data: Any) -> dict[str, str]:
    """Return the plain text and the raster pictures of a MIME bundle."""
    return {
        mime: value
        for mime, value in (data.items() if isinstance(data, dict) else [])
        if isinstance(value, str)
        and (mime == "text/plain" or (mime in PICTURES and BASE64.fullmatch(value)))
    }


def extend(outputs: list[Output], reply: Any, room: int) -> int:
    """Add the reply's outputs while there is room, and return what is left. A few errors fit."""
    for raw in reply if isinstance(reply, list) else []:
        match raw:
            case {"output_type": "error", "ename": str(name), "evalue": str(text)}:
                if len(errors_in(outputs)) < MOST_ERRORS:
                    outputs.append(error_output(re.sub(r"\W", "", name)[:80], text[:5000]))
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                room -= len(text) + 20
                if room > 0 and outputs and outputs[-1].get("name") == name:
                    outputs[-1]["text"] += text
                elif room > 0:
                    outputs.append({"output_type": "stream", "name": name, "text": text})
            case {"output_type": "display_data" | "execute_result" as kind, "data": data}:
                bundle = {"text/plain": "<object>"} | safe_bundle(data)
                output = {"output_type": kind, "data": bundle, "metadata": {}}
                room -= sum(map(len, bundle.values())) + 100
                if room > 0:
                    count = {"execution_count": None} if kind == "execute_result" else {}
                    outputs.append(output | count)
    return room


def errors_in(outputs: list[Output]) -> list[Output]:
    return [output for output in outputs if output["output_type"] == "error"]
