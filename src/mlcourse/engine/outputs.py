"""Rebuild a cell's outputs from an untrusted reply, as text and pictures that no browser runs."""

import builtins
import re
from contextlib import suppress
from typing import Any

from mlcourse.engine.job import Failure, Output, error_output
from mlcourse.engine.orders import Statement

BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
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
    """Add the reply's outputs while there is room, and return what is left. Verdicts always fit."""
    for raw in reply if isinstance(reply, list) else []:
        match raw:
            case {"output_type": "error", "ename": str(name), "evalue": str(text)}:
                outputs.append(error_output(re.sub(r"\W", "", name)[:80], text[:5000]))
                break
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                room -= len(text) + 20
                if room > 0 and outputs and outputs[-1].get("name") == name:
                    outputs[-1]["text"] += text
                elif room > 0:
                    outputs.append({"output_type": "stream", "name": name, "text": text})
            case {"output_type": "display_data" | "execute_result" as kind, "data": data}:
                bundle = {"text/plain": "<object>"} | safe_bundle(data)
                output = {"output_type": kind, "data": bundle, "metadata": {}}
                room -= (size := sum(map(len, bundle.values())) + 100)
                if kind == "execute_result" and (room > 0 or size < 200):
                    outputs.append(output | {"execution_count": None})
                    break
                if room > 0:
                    outputs.append(output)
    return room


def failure_in(outputs: list[Output]) -> Failure | None:
    kinds = {"NameError": Failure.UNDEFINED, "Stopped": Failure.STOPPED}
    kinds |= dict.fromkeys(["SyntaxError", "IndentationError", "TabError"], Failure.SYNTAX)
    kinds |= dict.fromkeys(["NotImplementedError", "NotAttempted"], Failure.NOT_ATTEMPTED)
    errors = [output["ename"] for output in outputs if output["output_type"] == "error"]
    return kinds.get(errors[0], Failure.ERROR) if errors else None


def credit_in(outputs: list[Output]) -> float | None:
    for output in outputs:
        if output["output_type"] == "execute_result":
            with suppress(ValueError):
                return float(re.sub(r"^np\.\w+\((.*)\)$", r"\1", output["data"]["text/plain"]))
    return None


def outline(statement: Statement, error: str) -> Output:
    """Return what may be told of a failure, once the student's process has seen hidden tests."""
    if statement.hidden:
        return error_output("HiddenTest", "A hidden test failed.")
    kind = error if hasattr(builtins, error) or error == "Stopped" else "an error"
    return error_output("Failed", f"This ended in {kind}:\n{statement.source}")
